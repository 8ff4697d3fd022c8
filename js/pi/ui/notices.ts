// What the user is told unasked: a status in the footer, and at start what needs attention.

import type { ChildEnvExplanation } from '../../../index.js';
import { columns, printable } from '../../report/terminal.js';
import { counted, is_unexpected_loss, some_of, variable_named } from '../../report/wording.js';
import { is_news, notify } from '../base/notify.ts';
import { withheld_from_shell } from '../env/prompt.ts';
import { widening_notice } from '../env/widening.ts';
import type { PolicyStep } from '../masking/step.ts';
import { servers_notice } from './mcp-notice.ts';

const MAX_ROWS = 8;

export function show_status(step: PolicyStep, withheld = withheld_from_shell(step)) {
  if (!step.ctx.hasUI) return;
  const { shell, secrets, settings, secrets_passed: passed } = withheld;
  const and_settings = settings.length > 0 ? ` and ${counted(settings.length, 'setting')}` : '';
  const and_passed = passed.length > 0 ? `, ${counted(passed.length, 'secret')} passed` : '';
  const status = `${counted(secrets.length, 'secret')}${and_settings} withheld${and_passed}`;
  const without_shell = step.ownership.refusals().length > 0 ? 'shell refused' : 'no shell';
  step.ctx.ui.setStatus('child-env', `env: ${shell === 'none' ? without_shell : status}`);
}

/** One notice, as Pi's terminal shows only the last of several that are no warning. */
export function tell_at_start(step: PolicyStep) {
  const { policy, ownership, ctx } = step;
  const withheld = withheld_from_shell(step);
  const { explanation, secrets_passed, shell } = withheld;
  const passed = secrets_passed.filter((name) => shell !== 'none' && is_news(`passed ${name}`));
  const warnings = [
    widening_notice(policy.config.file, ctx.cwd),
    passed.length > 0 &&
      `The model's shell gets these secrets: ${printable(some_of(passed, 200, '/child-env all'))}.`,
    shell === 'ours' && losses(explanation),
    ...explanation.warnings
      .filter(({ code, message }) => code === 'near_miss' && is_news(message))
      .map(({ message }) => printable(message)),
    servers_notice(explanation.secrets, ctx.cwd),
  ].filter(Boolean);
  if (warnings.length > 0) notify(ctx, warnings.join('\n'), 'warning');
  for (const reason of ownership.refusals()) notify(ctx, reason, 'error');
  show_status(step, withheld);
}

/** Variables that a preset would pass but for a secret in them, such as a proxy with a password. */
function losses(explanation: ChildEnvExplanation) {
  const unexpected = explanation.variables.filter((it) => it.preset && is_unexpected_loss(it));
  const lost = unexpected.filter(({ name }) => is_news(`lost ${name}`));
  if (lost.length === 0) return undefined;
  const shown = lost.slice(0, MAX_ROWS);
  const more = lost.length - MAX_ROWS;
  const remedies = shown.map(({ name }) => variable_named(explanation, name)?.remedy);
  const to_allow = remedies.flatMap((remedy) => (remedy?.kind === 'allow' ? remedy.allow : []));
  const advice = `To pass them, put ${printable([...new Set(to_allow)].join(', '))} in "allow" with /child-env allow.`;
  return [
    "pi-child-env withholds these from the model's shell:",
    ...columns(shown.map(({ name, detail = '' }) => [name, detail])),
    ...(more > 0 ? [`  and ${more} more, which /child-env all lists`] : []),
    to_allow.length > 0 ? advice : '/child-env NAME says more.',
  ].join('\n');
}
