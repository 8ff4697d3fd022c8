// Answers a push that `js/push/client.js` reports. No secret reaches a remote without the user's yes.

import type { Finding } from '../../../npm/binding.js';
import type { Destination, Reply } from '../../push/protocol.js';
import {
  format_findings,
  format_result,
  get_destination_name,
  is_clean,
  type ScanResult,
  scan_push,
} from '../../push/scan.js';
import { printable } from '../../report/terminal.js';
import { git_lines, type Repository } from '../../sources/git.js';
import type { Call } from '../base/call.ts';
import { makes_commits } from '../base/reading.ts';
import { per_process } from '../base/state.ts';
import { dismiss, NOT_A_SECRET } from '../consent/not-a-secret.ts';
import { format_question, in_turn, select } from '../consent/questions.ts';
import type { CallStep } from '../masking/step.ts';
import { advice, undo_for } from './commits.ts';
import type { PushClient } from './listener.ts';
import { type PushSession, wait_for_push_session } from './sessions.ts';

const YES = 'Yes, push it';

/** The tool call whose process pushes. The call and its session may have ended since. */
export interface PushOrigin {
  call: Call;
  tool: string;
  project: string;
  session: PushSession;
  /** False for another extension's tool, which may be a sandbox. */
  is_own_shell: boolean;
}

/** The tips of the pushes that were checked and allowed. */
export const checked_commits = per_process('checked commits', () => new Set<string>());

/** The calls whose pushes the user allowed before the command started. */
export const allowed_calls = new WeakSet<Call>();

/** The approval keys of each call's LFS uploads. They also cover the pack of the same push. */
const lfs_approvals = new WeakMap<Call, Set<string>>();

/** Checks a push in the session that started it, or in another one once that has shut down. */
export async function handle_push(origin: PushOrigin, client: PushClient): Promise<Reply> {
  const { call, tool } = origin;
  let session = origin.session.shutdown.signal.aborted
    ? await wait_for_push_session()
    : origin.session;
  if (!session) return { type: 'no_session' };

  for (; session; session = await wait_for_push_session()) {
    const { shutdown } = session;
    const signal = AbortSignal.any([client.signal, shutdown.signal]);
    try {
      const step = { ...session.step, call, tool, input: {}, signal };
      const reason = await check_push(step, origin, client);
      if (reason === undefined) return { type: 'allow' };
      // git's own output may be truncated or discarded before the model reads it.
      call.answers.push(`A push was stopped: ${reason}.`);
      return { type: 'refuse', reason };
    } catch (error) {
      if (!shutdown.signal.aborted || client.signal.aborted) throw error;
    }
  }
  return { type: 'refuse', reason: 'the Pi session ended before it answered. Push again' };
}

/** Returns the reason for refusing the push, or undefined to allow it. */
async function check_push(step: CallStep, origin: PushOrigin, client: PushClient) {
  const { call, ctx, secrets, signal } = step;
  const { request, get_remote_commits } = client;
  const { destination, lfs_files, sent } = request;
  // Pi must not execute a program that a sandboxed process names.
  const exec_path = origin.is_own_shell ? request.repository.exec_path : undefined;
  const repository = { ...request.repository, exec_path };

  // The command may have created a file of secrets since it started.
  await secrets.update(ctx, { is_before_tool: true });
  const options = { sources: secrets.sources, project: origin.project, signal, get_remote_commits };
  const result = await scan_push({ ...request, repository }, options);

  const keys = get_approval_keys(destination, result);
  const approvals = lfs_approvals.get(call) ?? new Set<string>();
  const is_approved = allowed_calls.has(call) || keys.isSubsetOf(approvals);
  // The pack ends a push, so the user is asked again about the next one.
  if (!lfs_files) lfs_approvals.set(call, approvals.difference(keys));

  const reason = is_approved
    ? undefined
    : await confirm_push(step, repository, destination, result);
  if (reason) return reason;
  if (lfs_files) lfs_approvals.set(call, approvals.union(keys));
  for (const id of sent) checked_commits().add(id);
  return undefined;
}

function get_approval_keys(destination: Destination | undefined, { findings, doubt }: ScanResult) {
  const ids = [...findings.map(({ id }) => id), ...(doubt ? [doubt] : [])];
  return new Set(ids.map((id) => `${get_destination_name(destination)} ${id}`));
}

/** Asks the user unless `result` is clean. Returns the reason for refusing the push, if any. */
export async function confirm_push(
  step: CallStep,
  repository: Repository,
  destination: Destination | undefined,
  result: ScanResult,
) {
  if (is_clean(result)) return undefined;
  const { secrets, ctx, call } = step;
  const contents = format_result(result, secrets.mask);
  const name = printable(secrets.mask(get_destination_name(destination)));
  if (ctx.hasUI && (await in_turn(step, () => ask_user(step, name, contents, result.findings)))) {
    call.answers.push('The user allowed this push.');
    return undefined;
  }
  const cause = ctx.hasUI ? 'the user said no' : 'there is no user here to allow that';
  const remedy = await get_remedy(step, repository, result.findings);
  return `it would push ${contents} to ${name}, and ${cause}. ${remedy}`;
}

async function get_remedy({ ctx, call }: CallStep, repository: Repository, findings: Finding[]) {
  if (findings.length === 0) return 'Tell the user, who can push in their own terminal';
  const not_enough = 'A later commit that removes it is not enough';
  // A commit of this same command gets its advice when the command ends.
  if (call.reading.git_calls.some(makes_commits)) return not_enough;
  const [head = ''] = await git_lines(repository, ['rev-parse', 'HEAD']);
  return `${not_enough}. ${advice(undo_for(ctx, head, findings))}`;
}

async function ask_user(
  step: CallStep,
  destination: string,
  contents: string,
  findings: Finding[],
) {
  const lines = [`The model wants to push to ${destination}. The commits hold:`, `  ${contents}`];
  const question = format_question(step, lines, 'Push the commits above?');
  const answers = findings.length > 0 ? ['No', YES, NOT_A_SECRET] : ['No', YES];
  const answer = await select(step, question, answers);
  if (answer !== NOT_A_SECRET) return answer === YES;
  const describe = (finding: Finding) => format_findings([finding], step.secrets.mask);
  return dismiss(step, new Map(findings.map((finding) => [finding.id, describe(finding)])));
}
