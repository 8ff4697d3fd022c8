// Under GitHub Actions, the line `::add-mask::VALUE` tells the runner to mask a value in later steps,
// so the runner must receive it unchanged. The runner does not print a line that it executes as
// that command. It prints any other line, which must therefore be masked. The grammar is that of
// `ActionCommand.cs` and `ActionCommandManager.cs` in actions/runner.
'use strict';

/** @typedef {InstanceType<typeof import('../lib/masker.js').Masker>} Masker */
/** @typedef {Pick<import('../lib/masker.js').Chunks, 'push' | 'end' | 'show_held' | 'get_encoding_problem'>} Chunks */

/** The current syntax, which takes precedence. It is valid only at the start of a line. */
const COMMAND = /^[ \t]*::([^ ]*?)(?: .*?)?::/s;
/** The legacy syntax. It is valid only at the first `##[` of a line. */
const LEGACY_COMMAND = /^##\[([^ \]]*)[^\]]*\]/;
/** The runner also ends a line at a lone CR. */
const LINE = /[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g;
/** Fits the longest secret, escaped. A longer line is not treated as a command. */
const MAX_LINE_LENGTH = 256 * 1024;

/**
 * The runner's state for each masker, which stdout and stderr share. `resume_token` is set from
 * `::stop-commands::TOKEN` until `::TOKEN::`. In between, the runner prints every line.
 * @type {WeakMap<Masker, { resume_token?: string | undefined }>}
 */
const runner_states = new WeakMap();

/**
 * Returns the workflow command in `line` with its offset, or `undefined` if there is none.
 * @param {string} line
 */
function parse_command(line) {
  if (line.length > MAX_LINE_LENGTH) return undefined;
  const current = COMMAND.exec(line);
  const start = current ? 0 : line.indexOf('##[');
  const match = current ?? (start >= 0 && LEGACY_COMMAND.exec(line.slice(start)));
  if (!match) return undefined;
  const [header, name = ''] = match;
  return { name: name.toLowerCase(), data: line.slice(start + header.length).trimEnd(), start };
}

/**
 * Returns the offset at which an incomplete `line` may have an add-mask command, or else its length.
 * @param {string} line
 */
function find_possible_command(line) {
  if (line.length > MAX_LINE_LENGTH) return line.length;
  if (may_start_with(line.trimStart(), '::add-mask')) return 0;
  const marker = line.indexOf('##[');
  const start = marker >= 0 ? marker : line.search(/##?$/);
  return start >= 0 && may_start_with(line.slice(start), '##[add-mask') ? start : line.length;
}

/**
 * Whether `text` starts with `prefix` in any case, or could once more input arrives.
 * @param {string} text
 * @param {string} prefix
 */
function may_start_with(text, prefix) {
  return prefix.startsWith(text.slice(0, prefix.length).toLowerCase());
}

/**
 * Returns the unescaped value of a command, and each of its lines.
 * @param {string} data in Latin-1
 */
function parse_values(data) {
  const text = Buffer.from(data, 'latin1').toString();
  const value = text.replace(/%(0A|0D|25|3B|5D)/g, decodeURIComponent);
  return [value, ...value.split(/[\r\n]/)].map((line) => line.trim());
}

/**
 * Masks a stream and registers the value of each add-mask command. A command that the runner will
 * execute passes unchanged. Strings are in Latin-1, which preserves any bytes.
 * @implements {Chunks}
 */
class AddMaskChunks {
  #masker;
  #reaches_runner;
  #runner_state;
  #chunks;
  /** The incomplete last line, truncated just past `MAX_LINE_LENGTH`. */
  #line = '';
  /** The length of the prefix of `#line` that `#chunks` has received. */
  #forwarded_length = 0;

  /**
   * @param {Masker} masker
   * @param {boolean} reaches_runner false if the output goes to a file, where a command is masked too
   */
  constructor(masker, reaches_runner) {
    this.#masker = masker;
    this.#reaches_runner = reaches_runner;
    this.#runner_state = runner_states.get(masker) ?? {};
    runner_states.set(masker, this.#runner_state);
    this.#chunks = masker.chunks();
  }

  /** @param {Uint8Array} chunk */
  push(chunk) {
    return this.#mask_lines(this.#line + Buffer.from(chunk).toString('latin1'), false);
  }

  end() {
    return Buffer.concat([this.#mask_lines(this.#line, true), this.#chunks.end()]);
  }

  show_held() {
    return this.#chunks.show_held();
  }

  get_encoding_problem() {
    return this.#chunks.get_encoding_problem();
  }

  /**
   * @param {string} text `#line`, followed by new input
   * @param {boolean} is_last
   */
  #mask_lines(text, is_last) {
    /** @param {number} start @param {number} end */
    const get_bytes = (start, end) => Buffer.from(text.slice(start, end), 'latin1');
    const last_break = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r'));
    const complete_length = is_last ? text.length : last_break + 1;
    const output = [];
    let offset = this.#forwarded_length;
    for (const { 0: line, index } of text.slice(0, complete_length).matchAll(LINE)) {
      const command = parse_command(line);
      if (!command || !this.#apply_command(command) || index + command.start < offset) continue;
      output.push(this.#chunks.end(get_bytes(offset, index + command.start)));
      offset = index + line.length;
      output.push(get_bytes(index + command.start, offset));
      this.#chunks = this.#masker.chunks();
    }

    const incomplete_line = text.slice(complete_length);
    const end = Math.max(offset, complete_length + find_possible_command(incomplete_line));
    output.push(this.#chunks.push(get_bytes(offset, end)));
    this.#line = incomplete_line.slice(0, MAX_LINE_LENGTH + 1);
    this.#forwarded_length = Math.min(end - complete_length, this.#line.length);
    return Buffer.concat(output);
  }

  /**
   * Updates the masker and the runner's state. Returns whether the command must pass unchanged.
   * @param {{ name: string, data: string }} command
   */
  #apply_command({ name, data }) {
    const state = this.#runner_state;
    if (name === state.resume_token) state.resume_token = undefined;
    else if (name === 'stop-commands' && data) state.resume_token ??= data.toLowerCase();
    if (name !== 'add-mask') return false;
    for (const value of parse_values(data)) this.#masker.learn('caller', 'add-mask', value);
    return this.#reaches_runner && state.resume_token === undefined;
  }
}

module.exports = { AddMaskChunks };
