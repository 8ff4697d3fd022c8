// Secrets as real tools store and print them. Each script gets `$S` and `$T`, made-up secrets, and `$URL`,
// a server on loopback that accepts any login.

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratch } from '../support/helpers.mjs';

const REPOSITORY = 'git init -q . && git remote add origin "https://me:$S@git.example.com/a.git"';
const AWS =
  'aws configure set aws_access_key_id id && aws configure set aws_secret_access_key "$S"';
const KUBE_SECRET = 'kubectl create secret generic app --dry-run=client';

/** The program, the script, and the form of the secret if it is not 30 letters and digits. */
export const TUNING_TOOLS = [
  ['git', `${REPOSITORY} && git remote -v`],
  ['git', `${REPOSITORY} && cat .git/config`],
  ['curl', 'curl -sv -H "Authorization: Bearer $S" $URL'],
  ['curl', 'curl -sv -u "me:$S" $URL'],
  ['npm', 'npm config set //registry.example.com/:_authToken "$S" && cat .npmrc'],
  [
    'pip',
    'pip -q config set global.index-url "https://me:$S@pypi.example.com/simple"; pip config list',
  ],
  ['gh', 'gh config set -h git.example.com oauth_token "$S" && cat .config/gh/hosts.yml'],
  ['kubectl', 'kubectl config set-credentials me --token "$S" && cat .kube/config'],
  ['kubectl', `${KUBE_SECRET} --from-literal "password=$S" -o yaml`],
  ['docker', 'echo "$S" | docker login -u me --password-stdin $HOST; cat .docker/config.json'],
  ['aws', `${AWS} && cat .aws/credentials`, '{base64:40}'],
  [
    'git',
    `printf 'protocol=https\\nhost=git.example.com\\nusername=me\\npassword=%s\\n' "$S" | git credential-store store; cat .git-credentials`,
  ],
  ['git', 'git config --global http.extraheader "AUTHORIZATION: bearer $S" && git config --list'],
  [
    'git',
    'git init -q . && echo "api_token: $S" > a.yml && git add a.yml && git diff --cached --color',
  ],
  ['curl', 'curl -s --libcurl - -H "X-Auth-Token: $S" $URL'],
  ['curl', 'curl -sv -G --data-urlencode "access_token=$S" $URL'],
  ['curl', 'curl -sv -b "PHPSESSID=$S" $URL'],
  [
    'npm',
    'npm config set //registry.example.com/:_auth "$(printf "me:$S" | base64)" && cat .npmrc',
  ],
  [
    'pip',
    'pip -q config set global.extra-index-url "https://$S@pypi.example.com/"; cat .config/pip/pip.conf',
  ],
  [
    'kubectl',
    'kubectl config set-credentials me --username me --password "$S" && kubectl config view --raw -o json',
  ],
  ['kubectl', `${KUBE_SECRET} --from-literal "API_KEY=$S" -o json`],
  ['kubectl', `${KUBE_SECRET} --from-literal "url=postgres://app:$S@db/app" -o yaml`],
  [
    'kubectl',
    'kubectl create secret docker-registry a --docker-username me --docker-password "$S" --dry-run=client -o yaml',
  ],
  [
    'kubectl',
    'kubectl create deployment app --image app --dry-run=client -o yaml | kubectl set env --local -f - "DB_PASSWORD=$S" -o yaml',
  ],
  [
    'aws',
    `${AWS} && aws configure set aws_session_token "$S$S" && grep -n . .aws/credentials`,
    '{base64:40}',
  ],
];

/** Only the benchmark runs these. */
export const MORE_TOOLS = [
  ['rclone', 'rclone -q config create b b2 account id key "$S" > /dev/null; rclone config show'],
  [
    'rclone',
    'rclone -q config create s s3 access_key_id id secret_access_key "$S" > /dev/null; rclone config dump',
    '{base64:40}',
  ],
  ['curl', 'curl -s -c - -b "sessionid=$S" --libcurl - $URL'],
  ['curl', 'curl -s --libcurl - -u "me:$S" $URL', 'Walnut-Grove-{hex:3}'],
  ['kubectl', `${KUBE_SECRET} --from-literal "smtp=$S" -o yaml`, 'Walnut-Grove-{hex:3}'],
  [
    'kubectl',
    'kubectl config set-credentials me --username me --password "$S" && kubectl config view --raw',
    'Walnut-Grove-{hex:3}',
  ],
  [
    'node',
    "node -e \"console.log(new Headers({ 'x-api-key': process.env.S }), new Map([['token', process.env.S]]))\"",
  ],
  [
    'python3',
    "python3 -c \"import os, json; print(json.dumps({'password': os.environ['S']}))\"",
    '{base62:12}"{base62:5}',
  ],
  ['ruby', "ruby -ryaml -e \"puts({ 'headers' => { 'X-Api-Key' => [ENV['S']] } }.to_yaml)\""],
  ['bash', 'set -x; PGPASSWORD="$S" true', 'Walnut Grove {hex:3}'],
];

/** What a script prints, and the secret in it. */
export async function run_tool([, script, form = '{base62:30}'], random) {
  const server = createServer((_, response) => response.end('{}'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const [HOME, S, HOST] = [scratch(), random.fill(form), `127.0.0.1:${server.address().port}`];
  const T = random.fill(form);
  const { PATH, RUSTUP_HOME = join(homedir(), '.rustup') } = process.env;
  const env = { PATH, RUSTUP_HOME, HOME, S, T, HOST, URL: `http://${HOST}/`, SHLVL: '1' };
  // No tool is to ask any other server.
  const quiet = {
    npm_config_update_notifier: 'false',
    GH_NO_UPDATE_NOTIFIER: '1',
    KUBERNETES_MASTER: env.URL,
    AWS_EC2_METADATA_DISABLED: 'true',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  };
  try {
    const options = { cwd: HOME, env: { ...env, ...quiet }, maxBuffer: 2 ** 24 };
    const args = ['-c', `exec 2>&1; ${script}\ntrue`];
    const { stdout } = await promisify(execFile)('bash', args, options);
    return { template: script, text: stdout, secrets: stdout.includes(T) ? [S, T] : [S] };
  } finally {
    server.close();
  }
}
