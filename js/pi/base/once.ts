// Work that is done when it is first needed, and then never again.

export function once<T>(work: () => Promise<T>) {
  let result: Promise<T> | undefined;
  return () => {
    result ??= work();
    return result;
  };
}

let last_import: Promise<unknown> = Promise.resolve();

/**
 * The same for an `import()`. If two imports that share a module overlap, Pi's loader gives the second
 * a module that is half loaded. So each waits for the one before it.
 */
export function import_once<T>(start_import: () => Promise<T>) {
  return once(() => {
    const module = last_import.then(start_import);
    last_import = module.catch(() => {});
    return module;
  });
}
