// Checks that a binary is what its name says, with llvm-readobj.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { output, version } from '../shell.mjs';
import { GLIBC_FLOOR } from './targets.mjs';

/** For each family: the file format, the library that marks its libc, and what else it may need. */
const EXPECTED = {
  gnu: { format: 'elf64', libc: 'libc.so.6', others: /^(ld-linux-|lib(dl|m|pthread)\.so)/ },
  musl: { format: 'elf64', libc: 'libc.so', others: /^$/ },
  darwin: {
    format: 'Mach-O',
    libc: '/usr/lib/libSystem.B.dylib',
    others: /^(\/usr\/lib\/|@rpath\/pi-child-env\.node$)/,
  },
  windows: {
    format: 'COFF',
    libc: 'kernel32.dll',
    others: /^(api-ms-win-.*|ntdll|advapi32|bcrypt|bcryptprimitives|userenv|ws2_32)\.dll$/,
  },
};

const SECTIONS = ['--needed-libs', '--dyn-symbols', '--symbols', '--coff-exports'];

/**
 * @param {string} a
 * @param {string} b
 * @returns {number}
 */
const by_version = (a, b) => a.localeCompare(b, 'en', { numeric: true });

/**
 * Its offset in a Mach-O file, from the load command `LC_SYMTAB`.
 * @param {Buffer} bytes
 */
function string_table_of(bytes) {
  let command = 32;
  while (bytes.readUInt32LE(command) !== 2) command += bytes.readUInt32LE(command + 4) || Infinity;
  return bytes.readUInt32LE(command + 16);
}

/**
 * Throws if a check fails, and otherwise sums the binary up.
 * @param {string} file
 * @param {import('./targets.mjs').Target} target
 * @param {string} readobj
 * @param {string[]} local_paths
 */
export function inspect(file, target, readobj, local_paths) {
  const report = output(readobj, [...SECTIONS, file]);
  const field = (/** @type {RegExp} */ pattern) => report.match(pattern)?.[1] ?? '';
  const check = (/** @type {boolean} */ holds, /** @type {string} */ problem) =>
    assert(holds, `${target.platform}: ${problem}`);
  const { format, libc, others } = EXPECTED[target.family];

  check(field(/^Format: (.*)/m).startsWith(format), `the format is not ${format}`);
  check(field(/^Arch: (.*)/m) === target.arch, `the architecture is not ${target.arch}`);
  check(/Name: _?napi_register_module_v1\b/.test(report), 'the N-API entry symbol is missing');

  const needed = field(/^NeededLibraries \[([^\]]*)/m)
    .trim()
    .split(/\s+/)
    .map((library) => (target.family === 'windows' ? library.toLowerCase() : library));
  check(needed.includes(libc), `${libc} is not linked`);
  for (const library of needed) check(library === libc || others.test(library), `needs ${library}`);

  const glibc = report
    .match(/(?<=@GLIBC_)[\d.]+/g)
    ?.sort(by_version)
    .at(-1);
  const glibc_fits = target.family === 'gnu' ? by_version(glibc ?? '', GLIBC_FLOOR) <= 0 : !glibc;
  check(glibc_fits, `needs glibc ${glibc}`);

  const bytes = readFileSync(file);
  check(bytes.includes(version()), `it was not built from version ${version()}`);
  if (target.family === 'darwin')
    check(string_table_of(bytes) % 8 === 0, 'the string table is misaligned, which macOS refuses');
  for (const path of local_paths) check(!bytes.includes(`${path}/`), `holds the path ${path}`);

  const size = `${Math.round(bytes.length / 1024)} KiB`;
  return [format, target.arch, glibc ? `glibc ${glibc}` : libc, size].join(', ');
}
