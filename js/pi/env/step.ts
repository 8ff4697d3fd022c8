import type { ExtensionAPI, ExtensionContext } from '@earendil-works/pi-coding-agent';
import type { Ownership } from './ownership.ts';
import type { ShellPolicy } from './policy.ts';

/** What a step needs to say which variables the model's shell gets. */
export interface EnvStep {
  pi: ExtensionAPI;
  ctx: ExtensionContext;
  policy: ShellPolicy;
  ownership: Ownership;
}
