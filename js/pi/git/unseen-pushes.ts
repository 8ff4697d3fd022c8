// After a command: searches what a push sent that got past the check, as one does whose git was
// started with an empty environment. git notes each push in the log of the ref that tracks it.

import { format_findings, run_scan } from '../../push/scan.js';
import { printable } from '../../report/terminal.js';
import { git_lines } from '../../sources/git.js';
import { notify } from '../base/notify.ts';
import type { CallStep } from '../masking/step.ts';
import { allowed_calls, checked_commits } from './push.ts';

const READ_LOGS = ['log', '--walk-reflogs', '--no-show-signature', '--date=unix'];
const ENTRY = /^(refs\/remotes\/([^/]+)\/.*)@\{(\d+)\} (\w+) (.*)$/;

/** A ref's newest entries are enough. */
const MAX_ENTRIES = 2000;

/** Each ref's entries, the newest first. */
async function tracking_logs(repository: string) {
  const args = [...READ_LOGS, `--max-count=${MAX_ENTRIES}`, '--format=%gD %H %gs'];
  const refs = await git_lines(repository, ['for-each-ref', '--format=%(refname)', 'refs/remotes']);
  const lines = await git_lines(repository, [...args, '--stdin', '--'], `${refs.join('\n')}\n`);
  return lines.flatMap((line) => {
    const [, ref, remote = '', seconds, commit = '', message] = line.match(ENTRY) ?? [];
    return ref ? { ref, remote, commit, seconds: Number(seconds), message } : [];
  });
}

type LogEntry = Awaited<ReturnType<typeof tracking_logs>>[number];

const get_entry_id = ({ ref, seconds, commit }: LogEntry) => `${ref} ${seconds} ${commit}`;

/** The state before a command. */
interface Baseline {
  start_time: number;
  /** A reflog has only whole seconds, so these identify the entries from earlier in that second. */
  earlier_entry_ids: Set<string>;
}

export async function list_entry_ids(repositories: string[]) {
  const logs = await Promise.all(repositories.map(tracking_logs));
  return new Set(logs.flat().map(get_entry_id));
}

/** For each remote: the commits that were pushed unchecked since `baseline`, and those that it had. */
async function unseen_pushes(repository: string, baseline: Baseline) {
  const entries = await tracking_logs(repository);
  const is_unseen = (entry: LogEntry) =>
    entry.message === 'update by push' &&
    entry.seconds >= Math.floor(baseline.start_time / 1000) &&
    !baseline.earlier_entry_ids.has(get_entry_id(entry)) &&
    !checked_commits().has(entry.commit);
  const list = ['for-each-ref', '--format=%(objectname)'];
  const pushes = [];
  for (const [remote, own] of Map.groupBy(entries, (entry) => entry.remote)) {
    const unseen = own.filter(is_unseen);
    const sent = unseen.map(({ commit }) => commit);
    if (sent.length === 0) continue;
    // A fresh clone has no log of its tracking refs, so the refs that did not move count too.
    const tips = await git_lines(repository, [...list, `refs/remotes/${remote}`]);
    // Only the value that a push replaced counts. The remote may have discarded any older one.
    const replaced = unseen.flatMap((entry) => {
      const previous = own[own.indexOf(entry) + 1];
      return previous?.ref === entry.ref ? previous.commit : [];
    });
    const known = [...replaced, ...tips];
    pushes.push({ remote, sent, had: known.filter((commit) => !sent.includes(commit)) });
  }
  return pushes;
}

/** Tells the user, and gives what the model is to be told. */
export async function tell_of_unseen_pushes(
  step: CallStep,
  repositories: string[],
  baseline: Baseline,
) {
  if (allowed_calls.has(step.call)) return undefined;
  const notes = [];
  for (const repository of repositories) {
    for (const { remote, sent, had } of await unseen_pushes(repository, baseline)) {
      for (const commit of sent) checked_commits().add(commit);
      await step.secrets.update(step.ctx, { is_before_tool: true });
      const revisions = [...sent, ...had.map((commit) => `^${commit}`)];
      const published = { this_remote: had, any_remote: had };
      const { findings, doubt } = await run_scan({ sources: step.secrets.sources }, (search) =>
        search.commits(repository, revisions, published),
      );
      const unseen = `a push to ${printable(remote)} got past the check`;
      if (findings.length > 0) {
        const keys = printable([...new Set(findings.map(({ name }) => name))].join(', '));
        const remedy = `Others can read it there, so the user must replace ${keys} now`;
        const what = format_findings(findings, step.secrets.mask);
        notes.push(`${unseen}, and sent ${what}. ${remedy}.`);
      } else if (doubt) {
        notes.push(`${unseen}, and could not be searched: ${printable(step.secrets.mask(doubt))}.`);
      }
    }
  }
  if (notes.length === 0) return undefined;
  notify(step.ctx, `pi-child-env: ${notes.join(' ')}`, 'error');
  return `\npi-child-env: ${notes.join(' ')}`;
}
