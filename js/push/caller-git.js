// Runs the git that is pushing, with the environment and the configuration of that push.
'use strict';

const { execFile, spawn } = require('node:child_process');
const { once } = require('node:events');
const { realpathSync } = require('node:fs');
const { delimiter, resolve } = require('node:path');
const { promisify } = require('node:util');

const exec_file = promisify(execFile);

class CallerGit {
  /** @param {string} cwd */
  constructor(cwd) {
    this.cwd = cwd;
    this.exec_path = process.env.PI_CHILD_ENV_GIT_EXEC_PATH;
    const { BUN_BE_BUN, ...env } = process.env;
    // The real exec path comes first, so that no command re-enters `dispatch.sh`.
    const PATH = [this.exec_path, env.PATH].join(delimiter);
    this.env = { ...env, PATH, GIT_EXEC_PATH: this.exec_path };
  }

  /**
   * Returns stdout, and rejects if git fails.
   * @param {string[]} args
   * @param {{ input?: string, env?: NodeJS.ProcessEnv, timeout?: number }} [options]
   */
  async run(args, { input = '', env, timeout = 0 } = {}) {
    const options = { cwd: this.cwd, env: { ...this.env, ...env }, timeout, maxBuffer: 2 ** 29 };
    const running = exec_file('git', args, options);
    running.child.stdin?.on('error', () => {}).end(input);
    const { stdout } = await running.catch(({ stderr, code }) => {
      throw new Error(`git failed: ${String(stderr).split('\n')[0] || code}`);
    });
    return stdout;
  }

  /**
   * Discards stdout, which may be of any size, and ignores the exit status.
   * @param {string[]} args
   * @param {string} input
   */
  async run_without_output(args, input) {
    const { cwd, env } = this;
    const child = spawn('git', args, { cwd, env, stdio: ['pipe', 'ignore', 'inherit'] });
    child.stdin.on('error', () => {}).end(input);
    await once(child, 'close');
  }

  /**
   * Returns the lines of stdout, or no lines if git fails.
   * @param {string[]} args
   */
  read_lines = async (args) => (await this.run(args).catch(() => '')).split('\n').filter(Boolean);

  /** @returns {Promise<import('./protocol.js').PushRepository>} */
  async locate_repository() {
    /** @param {string} option */
    const get_path = async (option) =>
      realpathSync(resolve(this.cwd, (await this.run(['rev-parse', option])).slice(0, -1)));
    const [git_directory, common_directory, working_tree] = await Promise.all([
      get_path('--git-dir'),
      get_path('--git-common-dir'),
      get_path('--show-toplevel').catch(() => undefined),
    ]);
    return {
      path: working_tree ?? git_directory,
      git_directory,
      common_directory,
      exec_path: this.exec_path,
      object_directory: process.env.GIT_OBJECT_DIRECTORY,
      alternates: process.env.GIT_ALTERNATE_OBJECT_DIRECTORIES,
    };
  }
}

module.exports = { CallerGit };
