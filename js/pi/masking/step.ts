// What each step of a hook is given: the parts of this copy of the extension, and what Pi is doing.

import type { ExtensionAPI, ExtensionContext } from '@earendil-works/pi-coding-agent';
import type { Call } from '../base/call.ts';
import type { ShellTool } from '../base/tool-names.ts';
import type { Ownership } from '../env/ownership.ts';
import type { ShellPolicy } from '../env/policy.ts';
import type { Secrets } from './secrets.ts';

/** Masking goes on while the policy file is broken. No shell is ours then. */
export interface Step {
  pi: ExtensionAPI;
  ctx: ExtensionContext;
  secrets: Secrets;
  ownership?: Ownership;
}

/** A step that has the policy. */
export interface PolicyStep extends Step {
  policy: ShellPolicy;
  ownership: Ownership;
  is_protected: boolean;
  /** MCP servers keep the environment that they started with. */
  started_hidden: boolean;
}

/** A step before, in or after a call of a tool. */
export interface CallStep extends Step {
  call: Call;
  tool: string;
  /** A change to it reaches the tool, and not the session. */
  input: Record<string, unknown>;
  signal: AbortSignal | undefined;
}

export type ShellStep = PolicyStep & CallStep & { tool: ShellTool; command: string };
