// Keeps a masker up to date with the environment, Pi's files and the project's files of secrets.
'use strict';

const { readdirSync } = require('node:fs');
const { basename, dirname, join, resolve, sep } = require('node:path');
const addon = require('../../npm/loader.js');
const { attempt } = require('../lib/attempt.js');
const { as_error } = require('../lib/errors.js');
const {
  contents_of,
  decode_text,
  get_utf16_encoding,
  read_small_file,
  real_path,
  revision_of,
  stats_of,
} = require('../lib/files.js');
const { list_project_mcp_files, list_user_mcp_files } = require('../lib/mcp-files.js');
const { key_path } = require('../lib/paths.js');
const { keeps_secrets } = require('./find-files.js');
const { committed_text, committed_with, published_text, repository_of } = require('./git.js');

/** @typedef {'pi_file' | 'project_file' | 'output'} FileOrigin */

const PI_FILES = ['auth.json', 'mcp-auth.json', 'models.json'];

/** These are looked for by name, so that they count even where a folder is too large to list. */
const USUAL_FILES = ['.env', '.env.local'];

/** Each costs a call to git. An example that is not read only means that more is masked. */
const MAX_EXAMPLES = 50;

/** Keys are large. Any further one that is committed is found where it shows itself. */
const MAX_COMMITTED_KEYS = 16;

/** A larger configuration file, or file that only may hold a secret, is not read. */
const MAX_CONFIG_BYTES = 2 ** 16;
const MAX_CONFIG_FILES = 1000;

const PRIVATE_KEY = 'PRIVATE KEY';

const CUT_SHORT =
  'the search for files such as .env stopped at its limit of 500,000 files or 5 seconds. ' +
  'Start in a smaller folder to cover them all';

const MIXED_ENCODINGS =
  'it mixes UTF-16 with 8-bit text, or is UTF-16 without a byte-order mark. Save it as UTF-8';

class SecretSources {
  /** @type {Map<string, { kind: FileOrigin, revision?: string | undefined }>} */
  #files = new Map();
  /**
   * The watched files that are sources only because git ignores them and they look like configuration.
   * @type {Set<string>}
   */
  #config_files = new Set();
  /** @type {Set<string>} */
  #examples = new Set();
  /**
   * The files whose private key is committed, as a test's is. Such a key is not the user's own.
   * @type {Set<string>}
   */
  #committed_keys = new Set();
  /** @type {Map<string, string>} */
  #variables = new Map();
  /** @type {Set<string> | undefined} */
  #real_paths;
  /**
   * What is not covered, and has not been told.
   * @type {{ place?: string, notice: string }[]}
   */
  problems = [];

  /**
   * @param {InstanceType<typeof import('../lib/masker.js').Masker>} masker
   * @param {string} agent_directory
   * @param {{ has_key: boolean }} options whether the key file is in use, and so is a secret
   */
  constructor(masker, agent_directory, { has_key } = { has_key: true }) {
    this.masker = masker;
    const pi_files = PI_FILES.map((name) => join(agent_directory, name));
    for (const path of [...pi_files, ...list_user_mcp_files(agent_directory)])
      this.#files.set(path, { kind: 'pi_file' });
    if (has_key) this.#files.set(key_path(agent_directory), { kind: 'pi_file' });
  }

  /** The files that are being watched. Some need not exist. */
  paths() {
    return [...this.#files.keys()];
  }

  /**
   * The `.env` files that a program in this folder's project may read.
   * @param {string} cwd
   */
  env_files_for(cwd) {
    const project = join(repository_of(cwd) ?? cwd, sep);
    const existing = [...this.#files].filter(([, { revision }]) => revision !== undefined);
    const paths = existing.map(([path]) => path);
    return paths.filter((path) => path.startsWith(project) && addon.file_kind(path) === 'env');
  }

  /**
   * Whether `path` is a file of secrets, watched or not. An ignored configuration file does not
   * count, since it may be a program's output with a leaked copy.
   * @param {string} path
   */
  is_source(path) {
    const real = real_path(path);
    const is_named_so = [path, real].some((name) => keeps_secrets(resolve(name)));
    this.#real_paths ??= new Set(
      this.paths()
        .filter((path) => !this.#config_files.has(path))
        .map((path) => real_path(path)),
    );
    return is_named_so || this.#real_paths.has(real);
  }

  /**
   * Returns the real paths of the files that hold each secret, by its id, for the secrets that are
   * known only from ignored configuration files.
   */
  get_config_locations() {
    /** @type {Map<string, string[]>} */
    const paths_by_id = new Map();
    for (const { id, locations } of this.#config_files.size > 0 ? this.masker.native.list() : []) {
      const paths = locations.map(({ place }) => place);
      if (paths.every((path) => this.#config_files.has(path)))
        paths_by_id.set(
          id,
          paths.map((path) => real_path(path)),
        );
    }
    return paths_by_id;
  }

  /** @param {string[]} paths of which only the files of secrets count */
  watch(paths) {
    /** @param {string} path */
    const is_new = (path) => !this.#files.has(path) && !this.#committed_keys.has(path);
    const added = paths.filter((path) => is_new(path) && may_hold_secrets(path));
    const keys = added.filter((path) => contents_of(path, 2 ** 16).includes(PRIVATE_KEY));
    for (const path of committed_with(keys, PRIVATE_KEY)) {
      this.#committed_keys.add(path);
      if (this.#committed_keys.size <= MAX_COMMITTED_KEYS)
        this.#files.set(path, { kind: 'output' });
    }
    for (const path of added.filter(is_new)) this.#files.set(path, { kind: 'project_file' });
    this.#real_paths = undefined;
  }

  /**
   * @param {string} cwd
   * @param {import('./find-files.js').ProjectFiles} found
   */
  watch_project(cwd, found) {
    /** @param {string[]} kinds */
    const paths_of = (kinds) =>
      found.files.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);
    const of_secrets = paths_of(['env', 'other', 'value']);
    const usual = [...USUAL_FILES.map((name) => join(cwd, name)), ...list_project_mcp_files(cwd)];
    this.watch([...usual, ...of_secrets, ...paths_of(['holder'])]);
    const examples = paths_of(['example']);
    const maybe_examples = paths_of(['env']).filter((path) => addon.may_be_example(path));
    for (const path of [...examples, ...maybe_examples]) {
      this.#learn_example(path, () =>
        examples.includes(path) ? example_text(path, of_secrets) : '',
      );
    }
    this.#watch_config_files(cwd, found.config_files ?? []);
    if (found.is_cut_short) this.#note_problem(cwd, CUT_SHORT);
  }

  /**
   * @param {string} cwd
   * @param {string[]} paths
   */
  #watch_config_files(cwd, paths) {
    const added = paths.filter((path) => !this.#files.has(path) && addon.file_kind(path) === null);
    const accepted = added.slice(0, MAX_CONFIG_FILES - this.#config_files.size);
    if (accepted.length < added.length)
      this.#note_problem(
        cwd,
        `git ignores more than the limit of ${MAX_CONFIG_FILES} configuration files`,
      );
    for (const path of accepted) {
      this.#files.set(path, { kind: 'project_file' });
      this.#config_files.add(path);
    }
    for (const directory of new Set(accepted.map((path) => dirname(path)))) {
      for (const name of list_config_examples(directory, accepted)) {
        const path = join(directory, name);
        this.#learn_example(path, () => committed_text(path));
      }
    }
  }

  /**
   * @param {string} path
   * @param {() => string} read_local_text returns the text whose chosen passwords are samples
   */
  #learn_example(path, read_local_text) {
    if (this.#examples.has(path) || this.#examples.size >= MAX_EXAMPLES) return;
    this.#examples.add(path);
    this.masker.native.learn_example(path, read_local_text(), false);
    if (repository_of(dirname(path)))
      this.masker.native.learn_example(path, published_text(path), true);
  }

  /** @param {NodeJS.ProcessEnv} env */
  learn_environment(env) {
    for (const [name, value = ''] of Object.entries(env)) {
      if (this.#variables.get(name) === value) continue;
      this.#variables.set(name, value);
      this.#attempt(name, () => this.masker.learn('environment', name, value));
    }
  }

  /** Reads each watched file that has changed. */
  learn_files() {
    /** @type {Map<string, string>} */
    const with_random_values = new Map();
    for (const [path, file] of this.#files) {
      const before = file.revision;
      const now = revision_of(path);
      file.revision = now;
      if (now !== undefined && now !== before) {
        this.#attempt(path, () => this.#learn_file(path, file.kind, with_random_values));
      }
    }
    // A random value in a committed `.env` is published on purpose, unless its name says otherwise.
    for (const path of committed_with([...with_random_values.keys()], ''))
      with_random_values.delete(path);
    for (const [place, text] of with_random_values) {
      this.#attempt(place, () =>
        this.masker.native.learn_random_values({ kind: 'project_file', place }, text),
      );
    }
  }

  /**
   * @param {string} path
   * @param {FileOrigin} kind
   * @param {Map<string, string>} with_random_values receives the text of a `.env` that has a random
   *   value under a name that is not a credential's
   */
  #learn_file(path, kind, with_random_values) {
    const { native } = this.masker;
    const location = { kind, place: path };
    if (this.#config_files.has(path))
      return native.learn_config_file(location, contents_of(path, MAX_CONFIG_BYTES));
    const file_kind = kind === 'pi_file' ? null : addon.file_kind(path);
    // A file that only may hold a secret may as well be large or binary, which is no problem.
    if (file_kind === 'holder' || file_kind === 'value')
      return native.learn_file(location, contents_of(path, MAX_CONFIG_BYTES));

    const bytes = read_small_file(path);
    const is_mixed = has_mixed_encodings(bytes);
    // Without the NULs and byte-order marks, the ASCII of both encodings is still readable.
    const text = is_mixed ? bytes.toString().replaceAll(/\uFFFD{2}|\0/g, '') : decode_text(bytes);
    try {
      native.learn_file(location, text);
    } finally {
      if (file_kind === 'env' && native.has_random_values(path, text))
        with_random_values.set(path, text);
    }
    if (is_mixed) throw new Error(MIXED_ENCODINGS);
  }

  /** What is not covered, since the last call. */
  take_problems() {
    for (const notice of this.masker.native.take_notices()) this.problems.push({ notice });
    return this.problems.splice(0);
  }

  take_notices = () => this.take_problems().map(({ notice }) => notice);

  /**
   * @param {string} place
   * @param {string} cause
   */
  #note_problem(place, cause) {
    this.problems.push({ place, notice: `secrets in ${place} may not be masked: ${cause}` });
  }

  /**
   * @param {string} place
   * @param {() => void} work
   */
  #attempt(place, work) {
    try {
      work();
    } catch (error) {
      const { message, syscall, code } = as_error(error);
      this.#note_problem(place, syscall ? `it cannot be read (${code})` : message);
    }
  }
}

/**
 * Whether `bytes` have an 8-bit `NAME=value` after a UTF-16 byte-order mark, or a NUL without one.
 * @param {Buffer} bytes
 */
function has_mixed_encodings(bytes) {
  if (!get_utf16_encoding(bytes)) return bytes.includes(0);
  return bytes.length % 2 === 1 || /\w{2} ?=[ -~]{4}/.test(bytes.toString('latin1'));
}

/**
 * Returns the names of the samples in `directory` from which one of `config_files` may have been
 * copied: `config.example.yml` for `config.yml`.
 * @param {string} directory
 * @param {string[]} config_files
 */
function list_config_examples(directory, config_files) {
  /** @param {string} name */
  const get_first_word = (name) => name.match(/[a-z]+/i)?.[0];
  const own_files = config_files.filter((path) => dirname(path) === directory);
  const first_words = new Set(own_files.map((path) => get_first_word(basename(path))));
  const names = attempt(() => readdirSync(directory), []);
  return names.filter(
    (name) => first_words.has(get_first_word(name)) && addon.is_config_example(name),
  );
}

/** @param {string} path */
function may_hold_secrets(path) {
  const kind = addon.file_kind(path);
  return kind !== null && kind !== 'example';
}

/**
 * The text of an example file, unless it is a fresh copy of a file of secrets.
 * @param {string} path
 * @param {string[]} files_of_secrets
 */
function example_text(path, files_of_secrets) {
  if (repository_of(dirname(path))) return committed_text(path);
  // Outside a repository, an example that is newer than the file beside it may be a copy of it.
  /** @param {string} file */
  const changed_at = (file) => stats_of(file)?.mtimeMs ?? 0;
  const beside = files_of_secrets.filter((other) => dirname(other) === dirname(path));
  const is_newer = beside.some((other) => changed_at(other) + 1000 < changed_at(path));
  return is_newer ? '' : contents_of(path, 2 ** 20);
}

module.exports = { PRIVATE_KEY, SecretSources };
