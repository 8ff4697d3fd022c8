// The children that Pi or another extension starts, and that get more than settings: the user's `!`,
// a `!command` of a trusted project, a command that the model wrote for another extension's tool,
// and a child Pi.

import type { ExtensionAPI, ExtensionContext } from '@earendil-works/pi-coding-agent';
import { type Child, on_each_child } from '../../hiding/children.js';
import { has_command } from '../../hiding/configured-commands.js';
import { names_for_user } from '../../hiding/policy.js';
import { contents_of } from '../../lib/files.js';
import { list_project_mcp_files } from '../../lib/mcp-files.js';
import { running_calls } from '../base/call.ts';
import { prepare_child_pi } from '../env/child-pi.ts';
import type { ShellPolicy } from '../env/policy.ts';

/**
 * The text of the project's files of MCP servers, if the user stands behind them. Pi asks nobody to
 * trust a project for its `.mcp.json`, so that file counts only beside the adapter that runs it.
 */
function trusted_mcp_configuration(pi: ExtensionAPI, ctx: ExtensionContext) {
  if (!ctx.isProjectTrusted()) return '';
  const includes_adapter = pi.getAllTools().some(({ name }) => name === 'mcp');
  const paths = list_project_mcp_files(ctx.cwd, { includes_adapter });
  return paths.map((path) => contents_of(path)).join('\n');
}

export class OtherChildren {
  #ctx: ExtensionContext | undefined;
  /** The user's `!` command that is about to start. */
  user_command: string | undefined;
  /** It is read once, when Pi reads it. What the model writes there later is not the user's. */
  #project_configuration: string | undefined;

  constructor(
    private pi: ExtensionAPI,
    private policy: ShellPolicy,
  ) {}

  start(ctx: ExtensionContext) {
    this.#ctx = ctx;
    this.#project_configuration ??= trusted_mcp_configuration(this.pi, ctx);
    this.user_command = undefined;
    on_each_child(this, (child) => this.#prepare(child));
  }

  end() {
    on_each_child(this, undefined);
  }

  /** Says whether the child is one of those above. */
  #prepare(child: Child) {
    const ctx = this.#ctx;
    if (!ctx) return false;
    if (child.inherits) {
      if (this.#as_user_command(child)) return true;
      if (this.#as_model_command(ctx, child)) return true;
      if (this.#as_project_command(child)) return true;
    }
    return prepare_child_pi(ctx, child);
  }

  #as_user_command(child: Child) {
    if (!this.user_command || !child.runs(this.user_command)) return false;
    this.user_command = undefined;
    child.pass(names_for_user(this.policy.config));
    return true;
  }

  #as_project_command(child: Child) {
    const { script } = child;
    if (!script || !has_command(this.#project_configuration ?? '', script)) return false;
    child.pass(names_for_user(this.policy.config));
    return true;
  }

  #as_model_command(ctx: ExtensionContext, child: Child) {
    return [...running_calls(ctx).values()].some((call) => call.prepare_child?.(child));
  }
}
