// `/child-env`: who gets which variables, on one screen of 80 by 24.

import { hidden_env } from '../../hiding/environment.js';
import { columns, printable } from '../../report/terminal.js';
import { fetchable, some_of } from '../../report/wording.js';
import { SHELL_TOOLS, type ShellTool } from '../base/tool-names.ts';
import { type Withheld, withheld_from_shell } from '../env/prompt.ts';
import { can_check_pushes } from '../git/guard.ts';
import type { PolicyStep } from '../masking/step.ts';

/** For a list of names, after its label. */
const WIDTH = 52;

const EVERY_KEY = 'not scrubbed: every key';

export async function overview(step: PolicyStep) {
  const withheld = withheld_from_shell(step);
  const { secrets, opaque } = withheld.explanation;
  const listed = new Set(Object.keys(process.env));
  const for_all = [...secrets, ...opaque].filter((name) => listed.has(name));
  const lists = lists_of_names(step, withheld, for_all);
  return [
    'Who gets your environment',
    ...columns(await kinds_of_children(step, withheld, for_all)),
    ...(lists.length > 0 ? ["In the model's shell", ...columns(lists)] : []),
    ...step.ownership.refusals().slice(0, 1),
    'Next: /child-env allow NAME passes a variable, and revoke NAME takes it back.',
    'More: /child-env all lists every name. /child-env help lists the commands.',
  ].join('\n');
}

/** A row for each kind of child. `for_all` are the secrets that every child gets. */
async function kinds_of_children(step: PolicyStep, { shell }: Withheld, for_all: string[]) {
  const { policy, is_protected, started_hidden } = step;
  const is_hiding = hidden_env() !== undefined;
  const hidden = for_all.length > 0 ? 'secrets hidden, but for those below' : 'secrets hidden';
  const others = is_hiding ? hidden : EVERY_KEY;
  return [
    ...shell_rows(step, hidden),
    ['Your ! and !!', state_of_user_shell(step, others)],
    ['MCP servers', is_hiding && !started_hidden ? `${EVERY_KEY}, until /reload` : others],
    ["Other extensions' children", others],
    ['Subagents that run in Pi', 'as this session, with its grants'],
    ["The model's pushes", await state_of_pushes(shell)],
    ["Tools' output", policy.config.mask_output ? 'secrets are masked' : 'not masked'],
    ["Pi's own environment", is_protected ? 'hidden from /proc, except for root' : 'not hidden'],
  ];
}

function shell_rows({ pi, ownership }: PolicyStep, hidden: string) {
  const active = pi.getActiveTools();
  function state_of(name: ShellTool) {
    if (!active.includes(name)) return 'turned off';
    const { kind } = ownership.of(name);
    if (kind === 'refused') return 'refused';
    return kind === 'shared' ? `another extension's; ${hidden}` : 'scrubbed';
  }
  const shells = SHELL_TOOLS.filter((name) => name === 'bash' || active.includes(name));
  return shells.map((name) => [`The model's ${name}`, state_of(name)]);
}

function state_of_user_shell({ policy, ownership }: PolicyStep, of_other_children: string) {
  if (ownership.scrubs_user_commands()) return 'scrubbed, unless another extension takes them';
  return policy.config.hide_secrets === 'from_all' ? of_other_children : 'everything';
}

async function state_of_pushes(shell: Withheld['shell']) {
  if (!(await can_check_pushes())) return 'checked only if the command shows them';
  return shell === 'shared' ? 'checked; in a sandbox, if the command shows them' : 'checked';
}

function lists_of_names({ policy }: PolicyStep, withheld: Withheld, for_all: string[]) {
  const { secrets, settings, secrets_passed, shell } = withheld;
  const lists: string[][] = [];
  const list = (label: string, names: string[]) =>
    lists.push([label, some_of(names.map(printable), WIDTH)]);
  if (shell !== 'none') {
    list('Secrets withheld', secrets);
    list('Secrets passed', secrets_passed);
    list('Settings withheld', settings);
  }
  const fetched = [...fetchable(policy.config).keys()];
  if (shell === 'ours' && fetched.length > 0) list('Fetched if allowed', fetched);
  if (hidden_env() && for_all.length > 0) list('For every child', for_all);
  return lists;
}
