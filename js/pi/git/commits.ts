// After a command has run: says if it committed a secret, or left one where git would commit it.

import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import type { Finding } from '../../../npm/binding.js';
import { format_findings } from '../../push/scan.js';
import { printable } from '../../report/terminal.js';
import { git_lines, repositories_of } from '../../sources/git.js';
import { GitSearch } from '../../sources/git-search.js';
import { cause_of, notify } from '../base/notify.ts';
import { makes_commits } from '../base/reading.ts';
import { per_session } from '../base/state.ts';
import type { CallStep } from '../masking/step.ts';

type Search = InstanceType<typeof GitSearch>;

/** Some file systems keep times no finer than this. */
const CLOCK_MS = 2000;

const LIST_TIPS = ['rev-list', '--no-walk', '--ignore-missing', '--branches', 'HEAD', '--'];
const LIST_PARENTS = ['log', '-1', '--format=%P', '--no-show-signature'];

/** For each commit that the model made and that added secrets: their ids, and the command that undoes it. */
const undoable = per_session(
  'undoable commits',
  () => new Map<string, { ids: string[]; command: string }>(),
);

/** The command that undoes a commit, if that one commit has all these findings. */
export function undo_for(ctx: ExtensionContext, commit: string, findings: Finding[]) {
  const undo = undoable(ctx).get(commit);
  return findings.every(({ id }) => undo?.ids.includes(id)) ? undo?.command : undefined;
}

/** Notes how things stand before a command, and gives the step that tells the user and the model after it. */
export async function watch_commits(
  step: CallStep,
  { was_given_secret }: { was_given_secret: boolean },
) {
  const { secrets, ctx, call } = step;
  const started = Date.now();
  const folders = call.reading.git_calls
    .filter(makes_commits)
    .map(({ folder }) => folder ?? ctx.cwd);
  // A worktree that the command adds has the branches of the folder that it starts in.
  const tips = folders.length > 0 ? await tips_in([ctx.cwd, ...folders]) : [];

  async function look() {
    const search = new GitSearch(secrets.refresh().sources, 'push');
    const notes = [];
    for (const repository of repositories_of(folders)) {
      notes.push(await note_on_commits(step, search, repository, tips));
    }
    if (was_given_secret) {
      const reached = [ctx.cwd, ...[...call.reading.files].map(dirname)];
      for (const repository of repositories_of(reached)) {
        notes.push(await note_on_files(step, search, repository, started));
      }
    }
    return notes.filter(Boolean).join(' ');
  }

  return async () => {
    const note = await look().catch(
      (error) => `could not check whether this command left a secret for git: ${cause_of(error)}.`,
    );
    if (!note) return undefined;
    notify(ctx, `pi-child-env: ${note}`, 'warning');
    return `\npi-child-env: ${note}`;
  };
}

async function tips_in(folders: string[]) {
  const tips: string[] = [];
  for (const repository of repositories_of(folders)) {
    tips.push(...(await git_lines(repository, LIST_TIPS)));
  }
  return tips;
}

/** Says which secrets are in the commits that were made since the branches had these tips. */
async function note_on_commits(step: CallStep, search: Search, repository: string, tips: string[]) {
  const made = ['HEAD', '--branches', ...tips.map((tip) => `^${tip}`), '--not', '--remotes'];
  const old = ['--remotes', ...tips];
  const { findings } = await search.commits(repository, made, {
    this_remote: old,
    any_remote: old,
  });
  if (findings.length === 0) return undefined;

  const commits = step.call.reading.git_calls.filter(makes_commits);
  const is_one_commit = commits.length === 1 && commits[0]?.subcommand === 'commit';
  const undo = is_one_commit ? await way_to_undo(repository, made, tips) : undefined;
  if (undo) {
    const ids = findings.map(({ id }) => id);
    undoable(step.ctx).set(undo.commit, { ids, command: undo.command });
  }
  const what = format_findings(findings, step.secrets.mask);
  return `the command committed ${what}. Do not push it. ${advice(undo?.command)}.`;
}

/** Says which secrets are in files that have changed since a time, and that git would commit. */
async function note_on_files(step: CallStep, search: Search, repository: string, started: number) {
  const changed_at = (path: string) =>
    lstatSync(join(repository, path), { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const { findings } = await search.pending(repository, '--modified');
  const left = findings.filter(({ path }) => changed_at(path) > started - CLOCK_MS);
  if (left.length === 0) return undefined;
  const what = format_findings(left, step.secrets.mask);
  const remedy = 'Take it out, or have git ignore that file.';
  return `the command left ${what}, which git would commit. ${remedy}`;
}

/** The model runs whatever command is printed, so there is one only where it can touch nothing else. */
export const advice = (undo: string | undefined) =>
  undo
    ? `\`${undo}\` undoes that one commit, and leaves its changes staged. Then move the secret to a file that git ignores, stage that change, and commit again`
    : 'Taking it out means rewriting history that may hold other work, so do not do that. Tell the user, who must decide';

/**
 * A command that puts the branch back where it was before its one new commit. git refuses it once
 * the branch has moved on, and it changes no file, so it is safe whenever and wherever it is run.
 */
async function way_to_undo(repository: string, made: string[], tips: string[]) {
  const lines_of = (...args: string[]) => git_lines(repository, args);
  const [commit, ...others] = await lines_of('rev-list', '--ignore-missing', ...made, '--');
  const [branch = ''] = await lines_of('symbolic-ref', 'HEAD');
  const [now, before] = await lines_of('reflog', '-2', '--format=%H', branch, '--');
  const [parents = ''] = await lines_of(...LIST_PARENTS);
  // A merge would be forgotten, and so would a branch whose log is not kept.
  const is_plain = before ? tips.includes(before) && !parents.includes(' ') : parents === '';
  const is_only_commit = commit !== undefined && others.length === 0 && commit === now;
  const is_safe_in_a_shell =
    /^[\w./-]+$/.test(branch) && printable(repository) === repository && !/['`]/.test(repository);
  if (!is_only_commit || !is_plain || !is_safe_in_a_shell) return undefined;
  const change = before ? `${branch} ${before} ${commit}` : `-d ${branch} ${commit}`;
  return { commit, command: `git -C '${repository}' update-ref ${change}` };
}
