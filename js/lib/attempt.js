// For work whose failure is an answer too, as when a file is missing.
'use strict';

/** @type {<T, U = undefined>(work: () => T, otherwise?: U) => T | U} */
function attempt(work, otherwise) {
  try {
    return work();
  } catch {
    return /** @type {any} */ (otherwise);
  }
}

module.exports = { attempt };
