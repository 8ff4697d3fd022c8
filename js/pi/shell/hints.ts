// After a command has failed: tells the model which withheld variable may be the cause. A hint names
// a variable only if the command, its output, the project or the tool's configuration points to it.

import { STAND_IN } from '../../lib/explain.js';
import { create_child_process_env } from '../../lib/index.js';
import { is_passed, some_of } from '../../report/wording.js';
import type { Call } from '../base/call.ts';
import { per_session } from '../base/state.ts';
import { keys_of_providers } from '../env/child-pi.ts';
import { is_plain_name } from '../env/prompt.ts';
import type { PolicyStep } from '../masking/step.ts';
import { find_program_credentials, LOGIN_FAILURE } from './credential-tools.ts';

/** How git and ssh fail without the agent that holds the user's keys. */
const LACKS_SSH_KEY =
  /Permission denied \(publickey|Couldn't (get agent socket|find key in agent)|No private key found for|ssh-keygen.*failed|gpg\.ssh\./;

const RUNS_PI = /(^|[\s;&|(])pi\s/;

/** The program behind a launcher, as in `npx -y wrangler`, `timeout 60 aws` or `python -m pip`. */
const LAUNCHED_PROGRAM =
  /(?<=(?:\b(?:bunx|dlx|env|exec|npx|run|time|timeout|uvx|xargs)| -m) (?:[-\d]\S{0,40} ){0,3})[a-z]\w*/g;

/** The label before a host's top-level domain, such as `stripe` in `https://api.stripe.com`. */
const SERVICE_IN_URL = /(?<=https?:\/\/[\w.-]{0,100})\b[a-z\d]{1,63}(?=\.[a-z]+(?![\w.-]))/g;

const MAX_LIST_LENGTH = 300;

const suggested_secrets = per_session('suggested secrets', () => new Set<string>());

interface Failure {
  tool: string;
  call: Call;
  command: string;
  output: string;
  /** The names in the call's `request_env`, which the user has already answered for. */
  requested: string[];
}

export function list_hints(step: PolicyStep, failure: Failure) {
  const { policy, ctx } = step;
  const { tool, call, output, requested } = failure;
  const once = [...call.granted_names, ...requested];
  const { variables, secrets, opaque } = policy.explain(ctx, { once });
  const grantable = variables.filter((it) => !is_passed(it) && it.reason !== 'denied');
  const withheld = grantable.map(({ name }) => name).filter(is_plain_name);
  const hints = [];

  const can_request = step.ownership.is_our_shell(tool);
  if (can_request && withheld.includes('SSH_AUTH_SOCK') && LACKS_SSH_KEY.test(output)) {
    hints.push(
      'Your shell lacks SSH_AUTH_SOCK, which git needs to sign or to log in. Ask for it with ' +
        'request_env, or tell the user that the preset "ssh" passes it.',
    );
  }

  const env = create_child_process_env(policy.options_for_child(ctx, once));
  const candidates = withheld.filter(
    (name) => name in env || secrets.includes(name) || opaque.includes(name),
  );
  const suspects = find_suspects(step, failure, candidates, env);
  const has_stand_in = (name: string) =>
    name in env || (name === 'GITHUB_TOKEN' && env.GH_TOKEN === STAND_IN);
  const stand_ins = suspects.filter(has_stand_in);
  const unset = suspects.filter((name) => !has_stand_in(name));

  let remedy = 'ask the user to run /child-env allow with that name';
  if (!ctx.hasUI) remedy = 'say so in your answer, as there is no user here to allow it';
  else if (can_request) remedy = 'run it again with that name in request_env';
  if (stand_ins.length > 0) {
    const names = some_of(stand_ins, MAX_LIST_LENGTH);
    hints.push(
      `This command got a stand-in, and not the real value, for ${names}. If it failed for want of one, ${remedy}.`,
    );
  }
  if (unset.length > 0) {
    const names = some_of(unset, MAX_LIST_LENGTH);
    hints.push(`This command did not get ${names}. If it needs one, ${remedy}.`);
  }
  return hints;
}

/** Returns those of `names` that the failure points to. `env` is the command's environment. */
function find_suspects(
  { ctx }: PolicyStep,
  { call, command, output }: Failure,
  names: string[],
  env: NodeJS.ProcessEnv,
) {
  const text = `${command}\n${output}`;
  const services = LOGIN_FAILURE.test(output) ? (text.match(SERVICE_IN_URL) ?? []) : [];
  const launched = command.match(LAUNCHED_PROGRAM) ?? [];
  const programs = new Set([...call.reading.programs, ...launched, ...services]);
  const evidence = new Set([
    ...(text.match(/\w+/g) ?? []),
    ...programs.values().flatMap((program) => find_program_credentials(program, names, output)),
    ...(RUNS_PI.test(command) ? keys_of_providers(ctx, [ctx.model?.provider ?? '']) : []),
  ]);
  const suspects = names.filter((name) => evidence.has(name));
  if (suspects.length > 0) return suspects;

  // An application can fail in any words, so each secret of the project is suggested at least once.
  const suggested = suggested_secrets(ctx);
  const is_login_failure = LOGIN_FAILURE.test(output);
  const used = call.missing_secrets.filter((name) => is_login_failure || !suggested.has(name));
  for (const name of used) suggested.add(name);
  if (used.length > 0 || !/\bwithheld\b/.test(output)) return used;

  // The output quotes a stand-in: either that of a key, or the login in that of an address.
  const quotes_key = output.includes(STAND_IN);
  return names.filter((name) => name in env && (env[name] === STAND_IN) === quotes_key);
}
