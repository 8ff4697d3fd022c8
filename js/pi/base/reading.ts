// What is known of a shell command before it runs.

export interface GitCall {
  /** There is none if only running the command would tell. */
  folder: string | undefined;
  /** Whether it may start without the shell's variables, as under `sudo` or `env -i`. */
  may_lose_variables: boolean;
  subcommand: string;
  /** Any of them may hold what only running the command would tell. See `is_known`. */
  args: string[];
}

const COMMITS = /^(am|cherry-pick|commit|merge|rebase|revert)$/;

export const makes_commits = ({ subcommand }: GitCall) => COMMITS.test(subcommand);

/** What becomes of a variable. All but the first two leave its name as text. */
export type Fate =
  'expanded' | 'assigned' | 'escaped' | 'single quotes' | 'quoted document' | 'unparsed';

export class Reading {
  git_calls: GitCall[] = [];
  /** The name of each program and builtin that it runs, in order. */
  programs: string[] = [];
  files = new Set<string>();
  /** Whether every program and redirection in it is known to only read. */
  is_read_only = true;
  /** The variables that it expands before it assigns them, and so takes from its environment. */
  expanded_variables = new Set<string>();
  /** For each name that starts with `SECRET_`. */
  variables = new Map<string, Set<Fate>>();
}
