// What the loader may find. None of it is there in a fresh checkout.

declare module '*.node' {
  const addon: typeof import('./binding');
  export = addon;
}

declare module '@pi-child-env-native/*' {
  const addon: typeof import('./binding');
  export = addon;
}
