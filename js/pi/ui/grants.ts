// `/child-env allow` and `/child-env revoke`.

import { map_to_main_worktree } from '../../lib/repository.js';
import { printable } from '../../report/terminal.js';
import { could_be_value } from '../../report/values.js';
import { is_passed, ORIGINS, reason_of, some_of, variable_named } from '../../report/wording.js';
import { decline_in_project } from '../consent/declined-secrets.ts';
import { allowed_moves } from '../consent/secret-use.ts';
import { grants_of } from '../env/grants.ts';
import { get_project, project_of } from '../env/policy.ts';
import type { PolicyStep } from '../masking/step.ts';

const LOOKS_LIKE_A_VALUE =
  "That looks like a value, so it is not shown or saved. Give the variable's name.";

/** How a name fares, or would if it were set. A value that is typed for a name is never stored. */
function explain_name({ policy, ctx }: PolicyStep, given: string) {
  const is_set = process.env[given] !== undefined || policy.handed_over(ctx).includes(given);
  if (!is_set && could_be_value(given)) throw new Error(LOOKS_LIKE_A_VALUE);
  const explanation = policy.explain(ctx, { as_if_set: [given] });
  const variable = variable_named(explanation, given);
  if (!variable) throw new Error(`${given} cannot be passed to a child.`);
  return { ...variable, is_set };
}

/** Throws unless the user can allow these names here. Gives how each fares now. */
export function check_can_allow(step: PolicyStep, given: string[]) {
  const { path } = step.policy.config.file;
  const explained = given.map((name) => explain_name(step, name));
  for (const { name, remedy } of explained) {
    if (remedy?.kind !== 'undeny' || remedy.origin === 'session') continue;
    throw new Error(
      `${name} is denied by ${remedy.item}, ${ORIGINS[remedy.origin]}. ` +
        `To pass it, take that out of ${path}, and run /reload.`,
    );
  }
  return explained;
}

/** Records a grant where its flag says, and says how long it lasts. */
function record({ policy, ctx }: PolicyStep, names: string[], flag: string | undefined) {
  const project = flag === '--project' ? get_project(ctx).key : undefined;
  if (flag) policy.edit(ctx, { kind: 'allow', names, ...(project && { project }) });
  const session = grants_of(ctx);
  for (const name of names) {
    session.deny.delete(name);
    if (!flag) session.allow.add(name);
  }
  if (project) return `in ${project} and below`;
  return flag ? 'everywhere' : 'for this session';
}

/** As in the policy file, a pattern passes only what no guard stops. */
export function allow_pattern(step: PolicyStep, pattern: string, flag?: string) {
  if (pattern.split('*').some(could_be_value)) throw new Error(LOOKS_LIKE_A_VALUE);
  const duration = record(step, [pattern], flag);
  const { variables } = step.policy.explain(step.ctx);
  const matching = variables.filter((variable) => variable.pattern === pattern);
  const stopped = matching.filter((it) => !is_passed(it)).map(({ name }) => name);
  const sentences = [
    `The model's shell gets what matches ${pattern} ${duration}, unless it looks secret.`,
  ];
  if (stopped.length > 0)
    sentences.push(`These stay withheld until you allow each by name: ${some_of(stopped, 200)}.`);
  return printable(sentences.join(' '));
}

/** Removes `name` from every saved list that applies to the model's shell in this directory. */
function remove_saved_grants({ policy, ctx }: PolicyStep, name: string) {
  if (policy.config.file.text === null) return;
  for (const project of [project_of(ctx), map_to_main_worktree(ctx.cwd) ?? []].flat())
    policy.edit(ctx, { kind: 'revoke', name, project });
}

export function revoke_pattern(step: PolicyStep, pattern: string) {
  grants_of(step.ctx).allow.delete(pattern);
  remove_saved_grants(step, pattern);
  return printable(
    `The model's shell has no grant of ${pattern}. Plain settings that match it still pass.`,
  );
}

export function allow(step: PolicyStep, given: string[], flag?: string) {
  const explained = check_can_allow(step, given);
  // One member of git's family needs the others that are withheld.
  const needed = explained.flatMap((it) =>
    it.remedy?.kind === 'allow' ? it.remedy.allow : it.name,
  );
  const names = [...new Set(needed)];

  const duration = record(step, names, flag);
  const unset = explained.filter(({ is_set }) => !is_set).map(({ name }) => name);
  const note = unset.length > 0 ? ` Pi's environment has no ${unset.join(', ')} now.` : '';
  return printable(`The model's shell gets ${names.join(', ')} ${duration}.${note}`);
}

export function revoke(step: PolicyStep, given: string) {
  const { policy, ctx } = step;
  const before = explain_name(step, given);
  const { name } = before;
  const session = grants_of(ctx);

  // First for the session, so that it holds even if the file cannot be written.
  session.allow.delete(name);
  session.typed.delete(name);
  session.fetched.delete(name);
  // A yes for a placeholder may have been for this variable's value.
  allowed_moves(ctx).clear();
  session.deny.add(name);
  remove_saved_grants(step, name);
  session.deny.delete(name);
  // Otherwise the next command would ask for it again.
  decline_in_project(ctx, [name]);

  const variable = explain_name(step, name);
  const is_listed =
    step.ownership.of('bash').kind === 'shared' && Object.keys(process.env).includes(name);
  if (!is_passed(variable) && !is_listed) {
    return `The model's shell ${is_passed(before) ? 'no longer gets' : 'does not get'} ${name}.`;
  }
  session.deny.add(name);
  const why = is_passed(variable) ? reason_of(variable) : 'every child gets it';
  return printable(
    `${name} is withheld for this session only, as it still passes otherwise (${why}). ` +
      `To make that last, add it to "deny" in ${policy.config.file.path}.`,
  );
}
