// Which extension's shell will run a call. Pi lets one extension's tool win over another's without a word.
//
// A call is run by the tool that Pi had when it sent the request, which is after `turn_start`.
// While this copy of the extension lives, a tool can go from Pi to us and from us to another
// extension, and never back. So a tool that was ours at `turn_start`, and still is, runs the call.

import type * as Pi from '@earendil-works/pi-coding-agent';
import { hidden_env } from '../../hiding/environment.js';
import { hide_rule } from '../../lib/explain.js';
import { printable } from '../../report/terminal.js';
import { is_shell, SHELL_TOOLS, type ShellTool } from '../base/tool-names.ts';
import type { ShellPolicy } from './policy.ts';

export type Owner =
  /** `stock` is Pi's own, which is replaced before the next request. */
  | { kind: 'nobody' | 'stock' | 'ours' }
  /** Another's. With `hide_secrets` it is `shared`: it gets what every child gets, and the grants. */
  | { kind: 'shared' | 'refused'; provider: string };

// biome-ignore lint/suspicious/noExplicitAny: Pi's own type for a tool of any shape
type CreateTool = (name: ShellTool, cwd: string) => Pi.ToolDefinition<any, any>;

const TRY_AGAIN =
  'pi-child-env refused this command, as Pi was reloading when it was asked for. Try again.';

export class Ownership {
  /** The parameters of the tools that we registered, by which Pi's list shows them to be ours. */
  #ours = new Set<unknown>();
  #has_seen_turn = false;
  /** What this session's rule of hiding was made from, as JSON. It is empty while there is none. */
  #rule_inputs = '';

  constructor(
    private pi: Pi.ExtensionAPI,
    private policy: ShellPolicy,
    private create_tool: CreateTool,
  ) {}

  /**
   * Not at load: Pi exits if two extensions register one name then. And if another extension may
   * have the shell, not before all of them have started.
   */
  start_session(ctx: Pi.ExtensionContext) {
    if (hidden_env()) this.share(ctx);
    else this.claim(ctx);
  }

  start_turn(ctx: Pi.ExtensionContext) {
    this.#has_seen_turn = false;
    this.claim(ctx);
    this.#has_seen_turn = true;
  }

  end_session() {
    this.#has_seen_turn = false;
    this.#rule_inputs = '';
    hidden_env()?.set_rule(this, undefined);
  }

  of(name: ShellTool): Owner {
    const tool = this.pi.getAllTools().find((tool) => tool.name === name);
    if (!tool) return { kind: 'nobody' };
    if (this.#ours.has(tool.parameters)) return { kind: 'ours' };
    const is_builtin = tool.sourceInfo.source === 'builtin';
    // An embedder's `baseToolsOverride` is labelled builtin too, and loses its guidelines.
    if (is_builtin && tool.promptGuidelines) return { kind: 'stock' };
    const provider = is_builtin ? 'the program that embeds Pi' : printable(tool.sourceInfo.path);
    return { kind: hidden_env() ? 'shared' : 'refused', provider };
  }

  is_our_shell(tool: string): tool is ShellTool {
    return is_shell(tool) && this.of(tool).kind === 'ours';
  }

  /** The user's `!` is left to an extension that shares the shell. */
  scrubs_user_commands() {
    return this.policy.config.scrub_user_commands && this.of('bash').kind !== 'shared';
  }

  /** Why calls to a tool are refused for as long as its owner stays. */
  refusal(name: ShellTool) {
    const owner = this.of(name);
    if (owner.kind !== 'refused') return undefined;
    return (
      `pi-child-env refuses ${name} commands, as ${owner.provider} provides that tool and could ` +
      'pass it every key. The user can take "hide_secrets": false out of the policy file, which ' +
      'lets both work; or disable one of the two with `pi config`. Then run /reload.'
    );
  }

  refusals() {
    return SHELL_TOOLS.flatMap((name) => this.refusal(name) ?? []);
  }

  /**
   * Adds this session's part to what is hidden from every child: the stand-ins that its project
   * needs, and, while another extension's shell is live, what the `bash` profile denies.
   */
  share(ctx: Pi.ExtensionContext) {
    const includes_shell = SHELL_TOOLS.some((name) => this.of(name).kind === 'shared');
    const options = this.policy.options_for_child(ctx);
    const is_needed = includes_shell || Array.isArray(options.stand_ins);
    const inputs = is_needed ? JSON.stringify([includes_shell, options]) : '';
    if (inputs === this.#rule_inputs) return;
    this.#rule_inputs = inputs;
    hidden_env()?.set_rule(this, is_needed ? hide_rule(options, { includes_shell }) : undefined);
  }

  claim(ctx: Pi.ExtensionContext) {
    const active = this.pi.getActiveTools();
    for (const name of SHELL_TOOLS.filter((name) => this.of(name).kind === 'stock')) {
      const tool = this.create_tool(name, ctx.cwd);
      this.#ours.add(tool.parameters);
      this.pi.registerTool(tool);
    }
    // Under --tools, registering anything turns every listed tool back on.
    if (this.pi.getActiveTools().length !== active.length) this.pi.setActiveTools(active);
    this.share(ctx);
  }

  reason_to_refuse(name: ShellTool, ctx: Pi.ExtensionContext) {
    if (!this.#has_seen_turn || this.of(name).kind === 'stock') return TRY_AGAIN;
    this.share(ctx);
    return this.refusal(name);
  }
}
