// The one search of what git would commit or push, for `check` and for the push guard.
'use strict';

const { existsSync } = require('node:fs');
const { join, posix, resolve } = require('node:path');
const addon = require('../../npm/loader.js');
const { variables_of } = require('../lib/answer.js');
const { get_repository_path, git_bytes, git_lines, invocation } = require('./git.js');
const { learn_from_objects } = require('./git-secret-files.js');
const { as_git_would_store, working_files } = require('./git-working-tree.js');

/** @import { Check, Report, Skipped } from '../../npm/binding' */
/** @import { Repository } from './git.js' */
/**
 * Arguments of `git rev-list` for the commits whose secrets are not new.
 * @typedef {object} Published
 * @property {string[]} this_remote these excuse any secret
 * @property {string[]} any_remote these excuse one that is not the user's own
 */
/** @typedef {{ id: string, path: string }} Blob */

/** @type {Published} */
const ALL_REMOTES = { this_remote: ['--remotes'], any_remote: ['--remotes'] };

/** Maximum number of remote commits to scan. The scan runs only after a finding. */
const RECENT = '--max-count=200';

const AS_IDS = ['--raw', '-z', '--no-abbrev'];
const STAGED = ['diff', '--cached', '--diff-filter=ACMRT', '--find-renames', ...AS_IDS];
const UNSTAGED = ['diff-files', '--diff-filter=DMT', ...AS_IDS];
const DIFF_COMMITS = ['diff-tree', '--stdin', '-r', '--root', '--no-commit-id', ...AS_IDS];
const READ_OBJECTS = ['cat-file', '--buffer', '--batch=%(objecttype) %(objectsize) %(rest)'];
const SUBMODULE = '160000';
const NO_FILE = /^0+$/;

/** A change in a raw diff: the new mode, both ids, perhaps the path before a rename, and the path. */
const CHANGE = /:\d+ (\d+) (\w+) (\w+) (?:R\d+\0[^\0]*|\w+)\0([^\0]*)\0/g;

/**
 * The files of a raw diff, before and after it. A side that has no such file is left out.
 * @param {Buffer} diff
 */
function blobs_of(diff) {
  /** @type {{ before: Blob[], after: Blob[] }} */
  const blobs = { before: [], after: [] };
  for (const [, mode, old_id = '', new_id = '', path = ''] of String(diff).matchAll(CHANGE)) {
    if (mode === SUBMODULE) continue;
    if (!NO_FILE.test(old_id)) blobs.before.push({ id: old_id, path });
    if (!NO_FILE.test(new_id)) blobs.after.push({ id: new_id, path });
  }
  return blobs;
}

/**
 * As `git rev-list --objects` lists them.
 * @param {Blob[]} blobs
 */
const list_of = (blobs) =>
  Buffer.from(blobs.map(({ id, path }) => `${id} ${path.replaceAll('\n', '\\n')}\n`).join(''));

/**
 * Lists the objects that `revisions` reach, as lines of an id and a path. The ids of the objects
 * that the repository lacks are returned in `missing`.
 * @param {Repository} repository
 * @param {string[]} revisions arguments of `git rev-list`; an unknown revision is ignored
 */
async function list_objects(repository, revisions) {
  // A remote may have too many refs for a command line.
  const ids = revisions.filter(is_object_id).map((id) => `${id}\n`);
  const options = revisions.filter((word) => !is_object_id(word));
  const args = ['--objects', '--ignore-missing', '--stdin', ...options, '--'];
  /** @param {string[]} extra */
  const run = (...extra) => git_bytes(repository, ['rev-list', ...extra, ...args], ids.join(''));
  // Before 2.16, git has neither this option nor partial clones.
  const output = await run('--missing=print').catch(() => run());
  // Latin-1 preserves the bytes of each path. git prints the missing objects last.
  const text = output.toString('latin1');
  const start = text.search(/(?<=^|\n)\?/);
  if (start < 0) return { list: output, missing: [] };
  return { list: output.subarray(0, start), missing: text.slice(start).match(/\w{40,}/g) ?? [] };
}

/**
 * Lists the files that the commits in `list` add or change. `git rev-list` gives a blob only one of
 * its paths, which hides a `.env` that was later renamed.
 * @param {Repository} repository
 * @param {Buffer} list
 */
async function list_changed_files(repository, list) {
  const commits = String(list).match(/^\w+\n/gm);
  if (!commits) return list_of([]);
  return list_of(blobs_of(await git_bytes(repository, DIFF_COMMITS, commits.join(''))).after);
}

/** @param {string} revision */
const is_object_id = (revision) => /^\^?[\da-f]{40,64}$/.test(revision);

/**
 * Returns the ids in `revisions` that are not excluded with `^`, and that the repository lacks.
 * @param {Repository} repository
 * @param {string[]} revisions
 */
async function list_missing_tips(repository, revisions) {
  const tips = revisions.filter((word) => is_object_id(word) && !word.startsWith('^'));
  if (tips.length === 0) return [];
  const types = await git_bytes(repository, ['cat-file', '--batch-check'], `${tips.join('\n')}\n`);
  return String(types).match(/^\w+(?= missing$)/gm) ?? [];
}

/**
 * @param {string} id
 * @returns {Skipped}
 */
const describe_missing_object = (id) => ({
  path: `object ${id.slice(0, 12)}`,
  inside: [],
  cause: 'it is missing from this repository',
  is_unchecked: true,
});

/**
 * Takes each report with the folder of its submodule, if any.
 * @param {[folder: string, report: Report][]} reports
 * @returns {Report}
 */
function joined(reports) {
  for (const [folder, { findings, skipped }] of reports) {
    for (const place of [...findings, ...skipped]) place.path = posix.join(folder, place.path);
  }
  return {
    findings: reports.flatMap(([, { findings }]) => findings),
    skipped: reports.flatMap(([, { skipped }]) => skipped),
  };
}

/**
 * The folders of those that are checked out, at any depth.
 * @param {string} repository
 * @returns {Promise<string[]>}
 */
async function submodules_of(repository, folder = '') {
  if (!existsSync(join(repository, folder, '.gitmodules'))) return [];
  const index = String(await git_bytes(join(repository, folder), ['ls-files', '-z', '--stage']));
  const found = [];
  for (const [, mode, path = ''] of index.matchAll(/(\d+) \w+ \d\t([^\0]*)\0/g)) {
    const name = posix.join(folder, path);
    if (mode === SUBMODULE && existsSync(join(repository, name, '.git')))
      found.push(name, ...(await submodules_of(repository, name)));
  }
  return found;
}

class GitSearch {
  #sources;
  #purpose;
  /**
   * A check knows the secrets of its moment, so there is a new one whenever more are learned.
   * @type {{ check: Check, known: number }[]}
   */
  #checks = [];

  /**
   * @param {InstanceType<typeof import('./sources.js').SecretSources>} sources
   * @param {'check' | 'check_all' | 'push'} purpose
   */
  constructor(sources, purpose) {
    this.#sources = sources;
    this.#purpose = purpose;
  }

  get check() {
    const { native } = this.#sources.masker;
    const last = this.#checks.at(-1);
    if (last?.known === native.count()) return last.check;
    const check = new addon.Check(native, this.#purpose);
    this.#checks.push({ check, known: native.count() });
    return check;
  }

  files = () => this.#checks.reduce((sum, { check }) => sum + check.files(), 0);
  stop = () => this.#checks.at(-1)?.check.stop();

  /**
   * What is new in what a commit could take: the index; and all files, the changed ones, or none.
   * @param {string} root
   * @param {'--cached' | '--modified' | undefined} files
   */
  async pending(root, files) {
    /** @type {[string, Report][]} */
    const reports = [];
    for (const name of ['', ...(files ? await submodules_of(root) : [])]) {
      const repository = join(root, name);
      const report = files
        ? await this.#index_and_files(repository, files)
        : await this.#staged(repository);
      reports.push([name, await this.#only_new(repository, report, ALL_REMOTES)]);
    }
    return joined(reports);
  }

  /**
   * What is new in the commits, tags and files that these arguments of `git rev-list` reach.
   * @param {Repository} repository
   * @param {string[]} revisions
   * @param {Published} published
   * @param {{ learn: boolean }} [options] whether the files of secrets among them are learned first
   */
  async commits(repository, revisions, published, { learn } = { learn: true }) {
    const [{ list, missing }, missing_tips] = await Promise.all([
      list_objects(repository, revisions),
      list_missing_tips(repository, revisions),
    ]);
    const { findings, skipped } = learn
      ? await this.#learn_and_search(repository, list, await list_changed_files(repository, list))
      : await this.#search(repository, list);
    const unread = [...missing_tips, ...missing].map(describe_missing_object);
    return this.#only_new(repository, { findings, skipped: [...skipped, ...unread] }, published);
  }

  /**
   * Returns the new secrets in files that LFS stores. Each is reported under its `path`.
   * @param {Repository} repository
   * @param {{ path: string, file: string }[]} files
   * @param {Published} published
   */
  async scan_lfs_files(repository, files, published) {
    const paths = new Map(files.map(({ file, path }) => [file, path]));
    const report = await this.check.paths([...paths.keys()]);
    for (const entry of [...report.findings, ...report.skipped])
      entry.path = paths.get(entry.path) ?? entry.path;
    return this.#only_new(repository, report, published);
  }

  /**
   * The secrets that the next commit adds. One that its file had already, under any name, is not added.
   * @param {string} repository
   */
  async #staged(repository) {
    const { before, after } = blobs_of(await git_bytes(repository, STAGED));
    const { findings, skipped } = await this.#learn_and_search(repository, list_of(after));
    const paths = new Set(findings.map(({ path }) => path));
    const old = await this.#search(
      repository,
      list_of(before.filter(({ path }) => paths.has(path))),
    );
    const had = new Set(old.findings.map(({ id, path }) => `${id} ${path}`));
    return { findings: findings.filter(({ id, path }) => !had.has(`${id} ${path}`)), skipped };
  }

  /**
   * @param {string} repository
   * @param {'--cached' | '--modified'} which
   */
  async #index_and_files(repository, which) {
    const [staged, unstaged, files] = await Promise.all([
      git_bytes(repository, STAGED),
      which === '--cached' ? git_bytes(repository, UNSTAGED) : Buffer.alloc(0),
      working_files(repository, which),
    ]);
    // git may be about to add a file of secrets in a folder that is not searched for them.
    this.#sources.watch(files.untracked.map((path) => join(repository, path)));
    this.#sources.learn_files();

    // Where a file differs from the index, a commit may take either.
    const blobs = [...blobs_of(staged).after, ...blobs_of(unstaged).before, ...files.only_in_index];
    const in_index = await this.#learn_and_search(repository, list_of(blobs));
    /** @type {Report} */
    const in_files = await this.check.listed(repository, files.list);
    const findings = await as_git_would_store(repository, in_files.findings, this.#sources.masker);
    return joined([
      ['', in_index],
      ['', { ...in_files, findings }],
    ]);
  }

  /**
   * A finding counts unless the commits that would excuse it have it too.
   * @param {Repository} repository
   * @param {Report} report
   * @param {Published} published
   */
  async #only_new(repository, { findings, skipped }, { this_remote, any_remote }) {
    const revisions = {
      last_commit: ['--no-walk', 'HEAD'],
      this_remote: [RECENT, ...this_remote],
      any_remote: [RECENT, ...any_remote],
    };
    const old = new Set();
    for (const passes_if_in of new Set(findings.map(({ passes_if_in }) => passes_if_in))) {
      if (passes_if_in === 'nothing') continue;
      const { list } = await list_objects(repository, revisions[passes_if_in]);
      const report = await this.#search(repository, list);
      for (const { id } of report.findings) old.add(`${passes_if_in} ${id}`);
    }
    return {
      findings: findings.filter(({ id, passes_if_in }) => !old.has(`${passes_if_in} ${id}`)),
      skipped,
    };
  }

  /**
   * A file of secrets may be in git alone: deleted since, or in a folder that is not searched.
   * @param {Repository} repository
   * @param {Buffer} list each line is an object's id and its name
   * @param {Buffer} [other_paths] more lines like those of `list`, which are only learned from
   * @returns {Promise<Report>}
   */
  async #learn_and_search(repository, list, other_paths = list_of([])) {
    const candidates = Buffer.concat([list, other_paths]);
    const skipped = await learn_from_objects(this.#sources.masker, repository, candidates);
    const report = await this.#search(repository, list);
    return { ...report, skipped: [...skipped, ...report.skipped] };
  }

  /**
   * @param {Repository} repository
   * @param {Buffer} list each line is an object's id and its name
   * @returns {Promise<Report>}
   */
  async #search(repository, list) {
    if (list.length === 0) return joined([]);
    const [[git_folder = ''], [storage = 'lfs']] = await Promise.all([
      git_lines(repository, ['rev-parse', '--git-common-dir']),
      git_lines(repository, ['config', 'lfs.storage']),
    ]);
    const { words, options } = invocation(repository, READ_OBJECTS);
    const lfs = resolve(get_repository_path(repository), git_folder, storage);
    return this.check.objects(words, variables_of(options.env), list, lfs);
  }
}

module.exports = { GitSearch };
