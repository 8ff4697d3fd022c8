// Which credentials a program reads, so that the hint after a failed login names only those.

import { join } from 'node:path';
import { contents_of } from '../../lib/files.js';
import { home_directory } from '../../lib/paths.js';

interface Tool {
  programs: RegExp;
  /** The names of the variables that the tool reads. */
  variables?: RegExp;
  /** Files in the home directory in which the tool expands variables. */
  config_files?: string[];
  /** How the tool reports a missing credential, where `LOGIN_FAILURE` would be wrong. */
  failure?: RegExp;
}

export const LOGIN_FAILURE =
  /withheld|\b40[13]\b|unauthori[sz]ed|forbidden|authenticat|credential|log ?in\b|logged in|token|api.?key/i;

/** A program that is not listed reads the variables that start with its name, as `aws` does. */
const TOOLS: Tool[] = [
  {
    programs: /^(bunx?|npm|npx|pnpm|yarn)$/,
    variables: /^(NPM_|NODE_AUTH_TOKEN$|YARN_NPM_)/i,
    config_files: ['.npmrc', '.yarnrc.yml', '.bunfig.toml'],
    // A registry answers 404 for a private package. A failing `npm test` can print any other words.
    failure:
      /\b(E40[134]|ENEEDAUTH|ERR_PNPM_FETCH_40[134]|YN0041)\b|replace env in config| - 40[134]\b/,
  },
  { programs: /^(mvnw?|gradlew?)$/, config_files: ['.m2/settings.xml', '.gradle/init.gradle'] },
  { programs: /^git$/, config_files: ['.gitconfig', '.config/git/config'] },
  { programs: /^gh$/, variables: /^(GH|GITHUB)_/ },
  { programs: /^glab$/, variables: /^GITLAB_/ },
  { programs: /^az$/, variables: /^AZURE_/ },
  { programs: /^(cdk|sam)$/, variables: /^AWS_/ },
  { programs: /^(gcloud|gsutil)$/, variables: /^(CLOUDSDK|GOOGLE)_/ },
  { programs: /^doctl$/, variables: /^DIGITALOCEAN_/ },
  { programs: /^flyctl$/, variables: /^FLY_/ },
  { programs: /^wrangler$/, variables: /^(CF|CLOUDFLARE)_/ },
  { programs: /^(terraform|tofu)$/, variables: /^(TF|ARM|AWS|GOOGLE)_/ },
  { programs: /^(psql|pg_\w+)$/, variables: /^PG/, failure: /password|authenticat|withheld/i },
  { programs: /^pip3?$/, variables: /^PIP_/, failure: /No matching distribution|\b40[13]\b/ },
];

/** Returns those of `names` that `program` reads, if `output` reports a missing credential. */
export function find_program_credentials(program: string, names: string[], output: string) {
  const tool = TOOLS.find(({ programs }) => programs.test(program));
  if (!(tool?.failure ?? LOGIN_FAILURE).test(output)) return [];
  if (!tool) return names.filter((name) => name.startsWith(`${program.toUpperCase()}_`));

  const configs = (tool.config_files ?? []).map((path) =>
    contents_of(join(home_directory(), path)),
  );
  const configured_names = new Set(configs.join('\n').match(/\w+/g));
  return names.filter((name) => configured_names.has(name) || tool.variables?.test(name));
}
