// Pi's declarations name `path.PlatformPath`, which Node 26's declarations no longer have.

declare module 'node:path' {
  interface PlatformPath {}
}

export {};
