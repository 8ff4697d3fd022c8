/// <reference types="node" />

/** The kind of child. Each has its own allowlist variable, such as `MY_PI_MCP_ENV_ALLOWLIST`. */
export type ChildEnvProfile = 'mcp' | 'lsp' | 'hooks' | 'team-mode';

/** An array, a Set or any other iterable of names. A bare string is refused. */
export type NameList = readonly string[] | (Iterable<string> & object);

/** The original's options, with its types. {@link ChildEnvOptions} has the added ones too. */
export interface CreateChildProcessEnvOptions {
  /** Also allow the names in this profile's allowlist variable. */
  profile?: ChildEnvProfile | undefined;
  /** Set on top of what is inherited. An `undefined` value removes nothing. */
  explicit_env?: Record<string, string | undefined> | undefined;
  /** What to inherit from. Default: `process.env` at the time of the call. */
  source_env?: NodeJS.ProcessEnv | undefined;
  /** More names to allow. They are literal: `*` is no wildcard here. */
  extra_allowed_keys?: readonly string[] | undefined;
  /** Variables of the source that each hold a comma-separated list of names to allow. */
  extra_allowlist_env_keys?: readonly string[] | undefined;
}

type ListOption = 'extra_allowed_keys' | 'extra_allowlist_env_keys';

/** Every option that a call takes. */
export interface ChildEnvOptions extends Omit<CreateChildProcessEnvOptions, ListOption> {
  /** More names to allow. They are literal: `*` is no wildcard here. */
  extra_allowed_keys?: NameList | undefined;
  /** Variables of the source that each hold a comma-separated list of names to allow. */
  extra_allowlist_env_keys?: NameList | undefined;
  /** Presets, patterns and denials, on top of the other options. */
  policy?: ChildEnvPolicy | undefined;
  /** More policies, each with its origin, as {@link load_env_options} gives them. */
  layers?: readonly ChildEnvLayer[] | undefined;
  /**
   * Where a preset would pass a variable but for its secret, and a tool would go on without it, pass
   * a text that makes the tool fail. For Terraform, pip and uv, that text goes in a companion variable.
   * A list turns this on, and names more variables that need a stand-in.
   */
  stand_ins?: boolean | readonly string[] | undefined;
  /** With `win32`, names compare without case. Default: `process.platform`. */
  platform?: NodeJS.Platform | undefined;
}

type NotIterable = { [Symbol.iterator]?: undefined };
type ListOrArray<List> = List extends NotIterable ? readonly string[] : List & NameList;

/**
 * In a call, these are {@link ChildEnvOptions}, with the caller's own kinds of list. In
 * `typeof create_child_process_env` there is no call, and the lists are arrays, as the original's are.
 */
export interface OptionsOfCall<Keys, Lists> extends Omit<ChildEnvOptions, ListOption> {
  /** More names to allow. They are literal: `*` is no wildcard here. */
  extra_allowed_keys?: readonly string[] | ListOrArray<Keys> | undefined;
  /** Variables of the source that each hold a comma-separated list of names to allow. */
  extra_allowlist_env_keys?: readonly string[] | ListOrArray<Lists> | undefined;
}

/** `pi-child-env presets` lists the names in each. */
export type ChildEnvPreset =
  | 'proxy'
  | 'certs'
  | 'ssh'
  | 'desktop'
  | 'xdg'
  | 'locale'
  | 'git'
  | 'node'
  | 'python'
  | 'rust'
  | 'go'
  | 'java'
  | 'version-managers'
  | 'pi'
  | 'windows'
  | 'cloud'
  | 'c'
  | 'ruby'
  | 'dotnet'
  | 'ci'
  | 'shell'
  | 'settings';

/** In `allow` and `deny`, `*` matches any run of characters. */
export interface ChildEnvPolicy {
  presets?: readonly ChildEnvPreset[] | undefined;
  /** An exact name always passes. A pattern passes only what does not look secret. */
  allow?: readonly string[] | undefined;
  /** Wins over everything but `explicit_env`. */
  deny?: readonly string[] | undefined;
}

/**
 * Where a policy comes from: the `policy` option; the profile's defaults; the policy file's top
 * level, `profiles` or `projects`; the command line; or a grant in a Pi session.
 */
export type ChildEnvOrigin =
  'options' | 'defaults' | 'file' | 'profile' | 'project' | 'flags' | 'session';

export interface ChildEnvLayer extends ChildEnvPolicy {
  origin: ChildEnvOrigin;
}

export interface LoadPolicyOptions {
  /** A file that must exist. Default: `child-env.json` in Pi's agent directory, if it is there. */
  path?: string | undefined;
  /** The profile whose lists join the top-level ones. */
  profile?: ChildEnvProfile | 'bash' | undefined;
}

export interface LoadEnvOptions extends LoadPolicyOptions {
  /** With `bash`, the folder whose `projects` entries count. Default: the current one. */
  cwd?: string | undefined;
}

export type KeptReason =
  | 'explicit'
  | 'baseline'
  | 'locale'
  | 'extra_key'
  | 'allowlist'
  | 'allow'
  | 'preset'
  | 'pattern'
  | 'stand_in';

export type DroppedReason =
  'denied' | 'name_guard' | 'value_guard' | 'family_guard' | 'not_allowed';

export interface VariableExplanation {
  name: string;
  kept: boolean;
  reason: KeptReason | DroppedReason;
  /** The allowlist variable that names it. */
  list?: string;
  /** The pattern, or the item of `deny`, that matches it. */
  pattern?: string;
  /** The chosen preset that covers it. */
  preset?: string;
  /** What a guard found, or what the value guard would find if its preset were chosen. */
  detail?: string;
  /** A preset that would pass this dropped variable. */
  suggested_preset?: ChildEnvPreset;
  /** The layer that allows or denies it, if that is one of `layers`. */
  origin?: ChildEnvOrigin;
}

export type WarningCode =
  | 'not_set'
  | 'odd_item'
  | 'near_miss'
  | 'unknown_profile'
  | 'misplaced_option'
  | 'looks_secret'
  | 'session_variable'
  | 'no_path'
  | 'withheld'
  | 'nul_in_value'
  | 'invalid_name'
  | 'value_too_long';

export interface ChildEnvWarning {
  code: WarningCode;
  name?: string;
  message: string;
}

/** The narrowest change that passes the variables in `passes`. */
export type ChildEnvRemedy = { passes: string[] } & (
  | { kind: 'preset'; preset: ChildEnvPreset }
  | { kind: 'allow'; allow: string[] }
  | { kind: 'undeny'; item: string; origin: ChildEnvOrigin }
);

/** It never holds a value. All but the remedies are sorted by name. */
export interface ChildEnvExplanation {
  variables: VariableExplanation[];
  warnings: ChildEnvWarning[];
  /** The inherited variables, kept or not, that look like secrets. */
  secrets: string[];
  /** The others whose values look random, and so may be secrets. */
  opaque: string[];
  remedies: ChildEnvRemedy[];
}

/** The `code` of an error about input or the policy file. */
export type ChildEnvErrorCode =
  | 'invalid_option'
  | 'over_limit'
  | 'unknown_preset'
  | 'unknown_profile'
  | 'policy_unreadable'
  | 'policy_invalid'
  | 'policy_unwritable';

export interface SecretMaskerOptions {
  /** The variables whose secrets to learn. Default: `process.env` at the time of the call. */
  source_env?: NodeJS.ProcessEnv | undefined;
  /** More secrets, by the name that their placeholders show. Each is masked whatever it looks like. */
  secrets?: Record<string, string | undefined> | undefined;
  /** Also mask what only its context gives away, such as `password=…` or a URL's login. */
  by_context?: boolean | undefined;
}

/** Where a secret stands in a string. `text.slice(start, end)` gives it. */
export interface SecretMatch {
  /** What its placeholder would show. */
  name: string;
  start: number;
  end: number;
}

/** What `mask_value` makes of a value. An instance of a class keeps its data, and not its methods. */
export type Masked<T> = 0 extends 1 & T
  ? T
  : T extends RegExp | { href: string; searchParams: object; toJSON(): string }
    ? string
    : T extends ArrayBufferLike | ArrayBufferView
      ? Buffer
      : T extends Error | Date | CallableFunction | { append(name: string, value: string): void }
        ? T
        : T extends ReadonlyMap<infer Key, infer Item>
          ? Map<Masked<Key>, Masked<Item>>
          : T extends ReadonlySet<infer Item>
            ? Set<Masked<Item>>
            : T extends readonly unknown[] | Record<string, unknown>
              ? { [Key in keyof T]: Masked<T[Key]> }
              : T extends string | number | boolean | bigint | symbol
                ? T
                : T extends object
                  ? {
                      [Key in keyof T as T[Key] extends CallableFunction ? never : Key]: Masked<
                        T[Key]
                      >;
                    }
                  : T;

export interface SecretMasker {
  /** The text, with `[secret:NAME]` in place of each secret. */
  mask(text: string): string;
  /**
   * A masked deep copy, which logs as the value would. It never throws. `Result` is there for a
   * caller who declares the copy to have the value's own type.
   */
  mask_value<T, Result extends T | Masked<T> = Masked<T>>(value: T): Result;
  /** Each secret in a text, in order. */
  find(text: string): SecretMatch[];
  /** Adds a secret, for open streams too. One of under four characters gets a warning instead. */
  add(name: string, value: string): void;
  /** Masks bytes that arrive in chunks. It holds back only what could begin a secret. */
  stream(): import('node:stream').Transform;
}

/** The part of Pi's `ExtensionContext` that describes the session. */
export interface PiSessionContext {
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined };
  model?: { provider: string; id: string } | undefined;
  thinkingLevel?: string | undefined;
}

/** Each field sets one variable. An absent or empty field sets none. */
export interface PiSessionMetadata {
  /** `PI_SESSION_ID` */
  session_id?: string | undefined;
  /** `PI_SESSION_FILE` */
  session_file?: string | undefined;
  /** `PI_PROVIDER` */
  provider?: string | undefined;
  /** `PI_MODEL` */
  model?: string | undefined;
  /** `PI_REASONING_LEVEL` */
  reasoning_level?: string | undefined;
}

/**
 * A fresh environment for a child process, holding only the variables that are allowed.
 * @throws {TypeError} naming the option, for input against these types.
 */
export function create_child_process_env<Keys extends object, Lists extends object>(
  options?: OptionsOfCall<Keys, Lists>,
): NodeJS.ProcessEnv;

/** Pi's session variables, to pass as `explicit_env` to a trusted, short-lived child. */
export function create_pi_session_env(metadata: PiSessionMetadata): Record<string, string>;

/** {@link create_pi_session_env} for the session as it is now. Call it anew for each child. */
export function create_pi_session_env_from_context(
  context: PiSessionContext,
): Record<string, string>;

/** What {@link create_child_process_env} keeps and drops with these options, and why. */
export function explain_child_process_env(options?: ChildEnvOptions): ChildEnvExplanation;

/**
 * Reads the user's policy file, to pass as `policy`.
 * @throws {Error} naming the file, the place and the cause, if the file is broken.
 */
export function load_policy(options?: LoadPolicyOptions): {
  presets: ChildEnvPreset[];
  allow: string[];
  deny: string[];
};

/**
 * The options that the command line and the Pi extension use for a profile: its defaults, and the
 * user's policy file. With `bash`, they give what the model's shell gets.
 * @throws {Error} as {@link load_policy} does.
 */
export function load_env_options(
  options?: LoadEnvOptions,
): ChildEnvOptions & CreateChildProcessEnvOptions;

/** Replaces known secrets in output: whole, cut, escaped, or in base64 or hex. */
export function create_secret_masker(options?: SecretMaskerOptions): SecretMasker;

/**
 * Stops the user's other processes from reading this one's environment through `/proc`. It also
 * turns off core dumps and attaching a debugger, and does not stop root.
 * @returns whether it took effect, which it does only on Linux, and outside a Worker.
 */
export function protect_process_env(): boolean;
