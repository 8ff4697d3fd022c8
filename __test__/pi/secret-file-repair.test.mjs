// The repair of a file of secrets, for each format that a setup script writes.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createJiti } from 'jiti';
import { random_source, S } from '../support/random.mjs';

const { repair_text } = await createJiti(import.meta.url).import(
  '../../js/pi/restore/secret-file-repair.ts',
);

const STAND_IN = 'withheld-by-pi-child-env';
const OTHER = random_source('secret-file-repair').text('base62', 30);
const MULTILINE = `first ${OTHER}\nsecond line`;
const PADDED = `${OTHER}x=`;
const WITHHOLDING = {
  names: new Set(['API_KEY', 'AWS_SECRET_ACCESS_KEY']),
  values: [S, MULTILINE, PADDED],
  stand_ins: [STAND_IN],
};

/** Each takes the value that the script had, and returns the file that it writes. */
const TEMPLATES = {
  dotenv: (value) => `PORT=1\nKEY=${value}\nMODE=dev\n`,
  'dotenv with a BOM, CRLF and quotes': (value) => `\uFEFFexport KEY="${value}" # key\r\nA=1\r\n`,
  'a URL in dotenv': (value) => `DATABASE_URL=postgres://app:${value}@db/app\n`,
  ini: (value) => `[prod]\nkey = ${OTHER}\n\n[default]\nkey = ${value}\n\n[empty]\nkey = \n`,
  npmrc: (value) => `//registry.example/:_authToken=${value}\n`,
  yaml: (value) => `a:\n  token: ${OTHER}\nb:\n  token: ${value}\n`,
  json: (value) => `{\n  "token": "${value}",\n  "port": 1\n}\n`,
  'one line of JSON': (value) => `{"token":"${value}","port":1}`,
  netrc: (value) => `machine a.example login me password ${value}\n`,
  pgpass: (value) => `db:5432:app:me:${value}\n`,
  'git-credentials': (value) => `https://me:${value}@a.example:8443\n`,
  'a single value': (value) => `${value}\n`,
};

for (const [format, render] of Object.entries(TEMPLATES)) {
  test(`${format}: a stand-in or an empty value is replaced by the previous secret`, () => {
    for (const secret of [S, PADDED]) {
      for (const written of [STAND_IN, '']) {
        const { text, restored, lost } = repair_text(render(secret), render(written), WITHHOLDING);
        assert.deepEqual([text, restored.length, lost], [render(secret), 1, []]);
      }
    }
  });

  test(`${format}: another value stays, and the secret is reported as lost`, () => {
    const { text, lost } = repair_text(render(S), render('generated'), WITHHOLDING);
    assert.deepEqual([text, lost.length], [render('generated'), 1]);
  });

  test(`${format}: a new file loses its stand-in, and does not get the secret`, () => {
    const { text, cleared } = repair_text('', render(STAND_IN), WITHHOLDING);
    assert.deepEqual([text, cleared.length], [render(''), 1]);
  });
}

test("the command's other changes stay", () => {
  const old_text = `KEY='${MULTILINE}'\nAPI_KEY=${OTHER}\nPORT=1\nNOTE=a\n`;
  const { text } = repair_text(old_text, 'PORT=2\nexport API_KEY=""\nKEY=\nNOTE=\n', WITHHOLDING);
  assert.equal(text, `PORT=2\nexport API_KEY=${OTHER}\nKEY='${MULTILINE}'\nNOTE=\n`);
});

test('a secret that moved to another key is not lost, and one whose line is gone is', () => {
  assert.deepEqual(repair_text(`A=${S}\n`, `B="${S}"\n`, WITHHOLDING).lost, []);
  assert.equal(repair_text(`A=${S}\nB=1\n`, 'B=1\n', WITHHOLDING).lost[0].key, 'A');
});
