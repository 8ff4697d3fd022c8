// Neither an unset variable nor a stand-in is safe for code that reads it: a script generates a new
// key, or a test is skipped. So before a command runs, the user decides about each withheld secret
// that the project or the command uses, and the model is told which ones the command lacked.

import { hidden_env } from '../../hiding/environment.js';
import { is_passed, some_of } from '../../report/wording.js';
import { cause_of, is_news, notify } from '../base/notify.ts';
import { per_session } from '../base/state.ts';
import { command_in } from '../base/tool-names.ts';
import { exclude_declined } from '../consent/declined-secrets.ts';
import { find_references, is_unsearched } from '../consent/project-references.ts';
import { in_turn } from '../consent/questions.ts';
import { ask_about_expansions, ask_about_project } from '../consent/secret-dialogs.ts';
import { is_subagent } from '../env/grants.ts';
import type { CallStep, PolicyStep } from '../masking/step.ts';
import { show_status } from '../ui/notices.ts';

const MAX_LIST_LENGTH = 600;

const EXPLANATION =
  ", which it or the project's files name. Its result may differ from that in the user's " +
  'terminal. Tell the user if that matters.';

const explained_secrets = per_session('explained secrets', () => new Set<string>());

/** Terraform allows a hyphen. Any other character could make a name read as an instruction. */
const VARIABLE_NAME = /^[A-Za-z_][\w-]{0,199}$/;

/** The withheld secrets that a grant would pass, and so none that the policy denies. */
function list_grantable_secrets({ policy, ctx, call }: PolicyStep & CallStep) {
  const { variables, secrets, opaque } = policy.explain(ctx, { once: call.granted_names });
  const secret_names = new Set([...secrets, ...opaque]);
  return variables
    .filter((variable) => !is_passed(variable) && variable.reason !== 'denied')
    .map(({ name }) => name)
    .filter((name) => secret_names.has(name) && VARIABLE_NAME.test(name));
}

/** In an untrusted project, its files must not be able to solicit secrets. */
const can_show_dialog = ({ ctx }: CallStep) => ctx.hasUI && ctx.isProjectTrusted();

/** Starts the first search of the project in the background, so that it overlaps with other work. */
export function prefetch_references(step: PolicyStep & CallStep) {
  if (!is_unsearched(step.ctx)) return;
  // The context throws if Pi reloads meanwhile. A failed search is reported when a command needs it.
  find_references(step.ctx, step.call, list_grantable_secrets(step)).catch(() => {});
}

/** Shows the dialogs that a call needs, and sets `call.missing_secrets`. Returns why it is blocked, if it is. */
export async function decide_used_secrets(step: PolicyStep & CallStep) {
  const { call, input, ownership, tool } = step;
  const command = command_in(tool, input);
  const is_idle = call.reading.is_read_only && call.reading.expanded_variables.size === 0;
  if (command === undefined || is_idle) return undefined;
  // With `"hide_secrets": false`, another extension's tool gets every variable.
  if (!hidden_env() && !ownership.is_our_shell(tool)) return undefined;
  return in_turn(step, () => decide_for_command(step, command)).then(() => undefined, cause_of);
}

async function decide_for_command(step: PolicyStep & CallStep, command: string) {
  const { call, ctx, input } = step;
  const { is_read_only, expanded_variables } = call.reading;
  const withheld = list_grantable_secrets(step);
  const expanded = withheld.filter((name) => expanded_variables.has(name));
  if (is_read_only && expanded.length === 0) return;

  const references = await find_references(ctx, call, withheld);
  const referenced = references.map(({ name }) => name);
  // `request_env` has its own dialog, and its own report of what was not allowed.
  const requested = Array.isArray(input.request_env) ? input.request_env : [];
  const is_open = (name: string) => !call.granted_names.includes(name) && !requested.includes(name);

  if (can_show_dialog(step)) {
    const undecided = exclude_declined(ctx, referenced);
    // A read-only command that expands one of them would otherwise cause a dialog of its own.
    if (undecided.some((name) => !is_read_only || expanded.includes(name))) {
      const pending = references.filter(({ name }) => undecided.includes(name));
      await ask_about_project(step, pending);
    }
    const undecided_expansions = exclude_declined(ctx, expanded.filter(is_open));
    if (undecided_expansions.length > 0)
      await ask_about_expansions(step, command, undecided_expansions);
    if (call.granted_names.length > 0) show_status(step);
  }

  // These are names that are not assigned, as in `docker run -e NAME` or `node -p process.env.NAME`.
  const words = new Set(command.match(/(?<![\w$])\w+\b(?!=)/g));
  const mentioned = withheld.filter((name) => words.has(name));
  const used = is_read_only ? expanded : [...expanded, ...mentioned, ...referenced];
  call.missing_secrets = [...new Set(used)].filter(is_open);
}

/** Runs when the command of `step.call` starts. The user is told only if no dialog was possible. */
export function report_missing_secrets(step: CallStep) {
  const { call, ctx } = step;
  if (call.missing_secrets.length === 0) return;
  // The explanation is given once, since every note stays in the model's context.
  const explained = explained_secrets(ctx);
  const is_explained = call.missing_secrets.every((name) => explained.has(name));
  for (const name of call.missing_secrets) explained.add(name);
  const names = some_of(call.missing_secrets, MAX_LIST_LENGTH);
  call.answers.push(`This command ran without ${names}${is_explained ? '.' : EXPLANATION}`);

  // A subagent in this process would print over Pi's screen.
  if (can_show_dialog(step) || is_subagent(ctx)) return;
  const unreported = exclude_declined(ctx, call.missing_secrets).filter((name) =>
    is_news(`missing ${name}`),
  );
  if (unreported.length === 0) return;
  const cause = ctx.hasUI ? 'Pi does not trust this project' : 'there is no user to ask';
  const remedy = ctx.hasUI ? 'run' : 'start Pi interactively here, and run';
  notify(
    ctx,
    `pi-child-env: the model's commands run without ${some_of(unreported, MAX_LIST_LENGTH)}, as ` +
      `${cause}. To pass one, ${remedy} /child-env allow NAME --project.`,
    'warning',
  );
}
