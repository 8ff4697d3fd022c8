// A property of whole sessions: random reads, edits, moves, rotations, reloads and restarts lose no
// secret and damage no file. Pi's real file tools run under our hooks, without the rest of Pi.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { scratch, seeded, write } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { forget_all, load } from './hooks.mjs';
import { commit_project } from './wire.mjs';

const random = random_source('sequences');
const new_value = () => random.text('base62', 30);
const [SHARED, COMMITTED, GUARDED] = [new_value(), random.fill('ghp_{base62:36}'), new_value()];
process.env.SEQUENCE_TOKEN = GUARDED;

/** The first two are ignored by git. Names and values repeat between the files. */
const FILES = ['.env', 'web/.env', 'config.yml', 'test.js', 'notes.txt'];
const line_of = (value) => `API_KEY="${value}"\n`;

class World {
  /** Each placeholder that the model has seen, and the text that it replaced. */
  seen = new Map();
  /** Since the last restart: what the model's edits took from each file, and the latest such edit. */
  taken = new Set();
  last_removal;

  constructor() {
    const home = scratch({
      'project/.gitignore': '.env\n',
      'project/test.js': `${line_of(COMMITTED)}# end\n`,
    });
    commit_project(home);
    [this.home, this.cwd] = [home, join(home, 'project')];
    process.env.PI_CODING_AGENT_DIR = home;
    this.save('.env', `${line_of(SHARED)}# end\n`);
    this.save('web/.env', `${line_of(new_value())}${line_of(SHARED)}# end\n`);
    this.save('config.yml', `${line_of(new_value())}${line_of(GUARDED)}# end\n`);
    this.restart();
  }

  save = (file, text) => write(join(this.cwd, file), text);
  text_of = (file) =>
    existsSync(join(this.cwd, file)) ? readFileSync(join(this.cwd, file), 'utf8') : '';
  unmasked = (text) => text.replace(/\[secret:.*?\]/g, (found) => this.seen.get(found));
  pick = (index) => [...this.seen.keys()][index % this.seen.size];

  reload() {
    this.call = load(this.cwd);
  }

  restart() {
    forget_all();
    this.taken.clear();
    this.last_removal = undefined;
    this.reload();
  }

  async read(file) {
    const real = this.text_of(file);
    if (!real) return '';
    const { text } = await this.call('read', { path: file });
    const values = real.match(/(?<=").*(?=")/g) ?? [];
    const placeholders = text.match(/\[secret:.*?\]/g) ?? [];
    assert.equal(placeholders.length, values.length, text);
    for (const [index, placeholder] of placeholders.entries()) {
      assert.equal(this.seen.get(placeholder) ?? values[index], values[index], 'one text for good');
      this.seen.set(placeholder, values[index]);
    }
    return text;
  }

  /** The table of docs/masking.md, with nobody to ask. */
  may_go(value, file) {
    if (this.text_of(file).includes(value) || this.taken.has(file + value)) return true;
    return value !== GUARDED && (file.endsWith('.env') || value === COMMITTED);
  }

  /** Makes a call that should leave `wanted` in a file. Says whether it was let through. */
  async change(file, wanted, tool, input) {
    const before = this.text_of(file);
    const values = wanted.match(/(?<=").*(?=")/g) ?? [];
    const is_allowed = values.every((value) => this.may_go(value, file));
    const { refusal } = await this.call(tool, { path: file, ...input });
    assert.equal(this.text_of(file), refusal ? before : wanted, refusal);
    if (refusal) assert.match(refusal, is_allowed ? /stands for no secret that is known/ : /./);
    else assert.ok(is_allowed, `a secret went to ${file}`);
    for (const value of before.match(/(?<=").*(?=")/g) ?? [])
      if (!this.text_of(file).includes(value)) this.taken.add(file + value);
    return !refusal;
  }

  /** Writes a file anew, with a line for an old placeholder after what it has now. */
  async write(file, index) {
    const content = `${await this.read(file)}${this.seen.size > 0 ? line_of(this.pick(index)) : ''}`;
    return this.change(file, this.unmasked(content), 'write', { content });
  }

  async remove(file) {
    const text = await this.read(file);
    const line = text.match(/.*\[secret:.*\n/)?.[0];
    const real_line = line && this.unmasked(line);
    if (!line || this.text_of(file).split(real_line).length > 2) return undefined;
    const edits = [{ oldText: line, newText: '' }];
    assert.ok(
      await this.change(file, this.text_of(file).replace(real_line, ''), 'edit', { edits }),
    );
    this.last_removal = { file, line };
    return line;
  }

  async move(from, to) {
    const line = await this.remove(from);
    if (!line) return;
    const content = `${await this.read(to)}${line}`;
    const should_work = this.may_go(this.unmasked(line).match(/"(.*)"/)[1], to);
    assert.equal(await this.change(to, this.unmasked(content), 'write', { content }), should_work);
  }

  async undo() {
    if (!this.last_removal) return;
    const { file, line } = this.last_removal;
    const content = `${line}${await this.read(file)}`;
    assert.ok(
      await this.change(file, this.unmasked(content), 'write', { content }),
      'an undo works',
    );
  }

  /** The user gives a file's first secret a new value, behind the model's back. */
  rotate(file) {
    if (this.text_of(file)) this.save(file, this.text_of(file).replace(/".*"/, `"${new_value()}"`));
  }
}

test('no sequence loses a secret, damages a file or breaks the table', async () => {
  const file = fc.constantFrom(...FILES);
  const step = (name, ...args) => fc.tuple(fc.constant(name), ...args);
  const steps = fc.oneof(
    step('read', file),
    step('write', file, fc.nat(20)),
    step('remove', file),
    step('move', file, file),
    step('rotate', file),
    step('undo'),
    step('reload'),
    step('restart'),
  );
  const holds = fc.asyncProperty(
    fc.array(steps, { minLength: 5, maxLength: 25, size: 'max' }),
    async (sequence) => {
      const world = new World();
      for (const [name, ...args] of sequence) await world[name](...args);
      for (const name of FILES) assert.doesNotMatch(world.text_of(name), /\[secret:/);
    },
  );
  await fc.assert(holds, seeded(60));
});
