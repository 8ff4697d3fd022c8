// Builds the rows of `programs.mjs`. A row is a program and a script, as in
// `__test__/corpus/tools.mjs`. `$S` and `$T` are made-up secrets, and a third item gives their form.

export const PASSWORD = '{base62:16}';
export const HEX = '{hex:40}';

export const node = (code, form) => [
  'node',
  `node - <<'END'\nconst { S, T, URL: SERVER } = process.env;\n${code}\nEND`,
  form,
];
export const python = (code, form) => [
  'python3',
  `python3 - <<'END'\nimport os; S, T, URL = (os.environ[name] for name in ('S', 'T', 'URL'))\n${code}\nEND`,
  form,
];
export const ruby = (code, form) => [
  'ruby',
  `ruby - <<'END'\nS, T = ENV['S'], ENV['T']\n${code}\nEND`,
  form,
];
export const php = (code, form) => [
  'php',
  `php <<'END'\n<?php $S = getenv('S'); $T = getenv('T');\n${code}\nEND`,
  form,
];
export const perl = (code, form) => [
  'perl',
  `perl - <<'END'\nmy $S = $ENV{S};\n${code}\nEND`,
  form,
];

export const COMMIT =
  'git add -A; git -c user.name=me -c user.email=me@example.com commit -qm work';
export const REPOSITORY = `git init -q .; seq 20 > a; ${COMMIT}; seq 5 25 > a; ${COMMIT}`;
/** A file with `$S` is committed, and then has `$T`. */
export const changed = (text, command) => [
  'git',
  `git init -q .; printf '${text}' "$S" > f; ${COMMIT}; printf '${text}' "$T" > f; ${command}`,
];

export const TOFU = 'tofu apply -auto-approve -no-color > /dev/null';
export const tofu = (body, command) => [
  'tofu',
  `printf 'variable "v" {}\\n%s\\n' '${body}' > main.tf; export TF_VAR_v="$S"; ${TOFU}; ${command}`,
];
export const RESOURCE =
  'resource "terraform_data" "a" { input = { client_secret = var.v, region = "eu" } }';

export const redis = (flags, command, form) => [
  'redis-server',
  `redis-server --port 0 --unixsocket s --save '' ${flags} > log & until [ -S s ]; do sleep 0.1; done
   ${command}; kill $!`,
  form,
];
export const KUBE =
  'kubectl create deployment app --image app --dry-run=client -o yaml > d.yml; kubectl set env -f d.yml --local';
export const SQLITE = `sqlite3 db "create table users(id, email, api_token); insert into users values (1, 'a@example.com', '$S')"; sqlite3`;
