// Where git cannot run the push check, a push in the command's text is checked before the command
// starts. Nothing is predicted: if the command does more than push, the user is asked.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse_push_arguments } from '../../push/command-line.js';
import { fetches_from_destination, resolve_target } from '../../push/destination.js';
import { is_clean, list_tracking_commits, run_scan } from '../../push/scan.js';
import { git_lines, repository_of } from '../../sources/git.js';
import { quote_for_shell } from '../base/quote.ts';
import type { Reading } from '../base/reading.ts';
import type { CallStep } from '../masking/step.ts';
import { is_known } from '../shell-syntax/scope.ts';
import { allowed_calls, confirm_push } from './push.ts';

/** Programs that modify no repository, and git itself. */
const HARMLESS = /^(cd|echo|git(\.exe)?|grep|head|tail)$/;

/** Text with which a command can change the destination, unseen by our own git. */
const OVERRIDES_CONFIG = /GIT_CONFIG|GIT_DIR|\s(-c|--config-env|--git-dir)\b/;

const UNWATCHED =
  'git cannot be watched here. A plain git push REMOTE, as a command of its own, can be checked';

/** Whether a command is one push, so that the repository stays unchanged until then. */
export function only_pushes({ programs, git_calls }: Reading) {
  const cd_count = programs.filter((name) => name === 'cd').length;
  return git_calls.length === 1 && cd_count <= 1 && programs.every((name) => HARMLESS.test(name));
}

/** Describes all that a lone push could send: every branch and tag, and each ref that it names. */
async function describe_push(reading: Reading, command: string) {
  const [call] = reading.git_calls;
  if (!only_pushes(reading) || !call?.folder || !call.args.every(is_known)) return undefined;
  const repository = repository_of(call.folder);
  const parsed = parse_push_arguments({ args: call.args, is_exact: true });
  if (!repository || !parsed || existsSync(join(repository, '.gitmodules'))) return undefined;

  const sources = parsed.refspecs.map((refspec) => refspec.replace(/^\+|:.*/g, '')).filter(Boolean);
  const sends_any_ref =
    call.args.includes('--mirror') || sources.some((source) => /^[-^]|\*/.test(source));
  const sent = sends_any_ref ? ['--all'] : ['HEAD', '--branches', '--tags', ...sources];

  const git = { cwd: repository, read_lines: (args: string[]) => git_lines(repository, args) };
  const is_certain = !OVERRIDES_CONFIG.test(command);
  const destination = is_certain ? await resolve_target(git, parsed.target) : undefined;
  const is_tracked = destination && (await fetches_from_destination(git, destination));
  return { repository, destination, sent, tracked_remote: is_tracked && destination.remote };
}

/**
 * Returns a line of shell that stops the command if `remote` has no branch, since its tracking refs
 * are then stale. Pi must not contact the remote itself, as the command may be in a sandbox.
 */
function create_empty_remote_guard(repository: string, remote: string) {
  const query = ['git', '-C', repository, 'ls-remote', '--exit-code', '--heads', '--', remote];
  const message =
    'pi-child-env did not run this command: the remote is empty, so its tracking refs are stale. ' +
    'Run git fetch --prune for that remote, and push again.';
  // `--exit-code` gives status 2 if no ref matches.
  return (
    `GIT_TERMINAL_PROMPT=0 ${query.map(quote_for_shell).join(' ')} > /dev/null 2>&1 || ` +
    `[ $? != 2 ] || { echo "${message}" >&2; exit 1; }\n`
  );
}

/** Throws the message for the model if the push is refused. */
export async function precheck_push(step: CallStep, command: string) {
  const { call, ctx, input, secrets, signal, tool } = step;
  const push = await describe_push(call.reading, command);
  const repository = push?.repository ?? ctx.cwd;
  // The guard is written for a POSIX shell.
  const remote = tool !== 'powershell' && push?.tracked_remote;
  const tracked = remote ? await list_tracking_commits(repository, remote) : [];

  const revisions = [...(push?.sent ?? []), ...tracked.map((id) => `^${id}`)];
  const published = { this_remote: tracked, any_remote: ['--remotes'] };
  const result = push
    ? await run_scan({ sources: secrets.refresh().sources, signal }, (search) =>
        search.commits(repository, revisions, published),
      )
    : { findings: [], doubt: UNWATCHED };

  const reason = await confirm_push(step, repository, push?.destination, result);
  if (reason) throw new Error(reason);
  if (!is_clean(result)) allowed_calls.add(call);
  if (remote && tracked.length > 0)
    input.command = create_empty_remote_guard(repository, remote) + command;
}
