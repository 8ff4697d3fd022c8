// Timing that holds up on a busy machine, and the inputs that the benchmarks share.

const ROUNDS = 31;
const BATCH_MS = 10;

/**
 * Microseconds a call for each function: the quickest of rounds in which they take turns.
 * @param {...() => unknown} functions
 */
export function measure(...functions) {
  const samples = functions.map(() => []);
  for (let round = -5; round < ROUNDS; round++) {
    functions.forEach((call, index) => {
      const start = performance.now();
      let [calls, elapsed] = [0, 0];
      for (let batch = 1; elapsed < BATCH_MS; batch *= 2) {
        for (let done = 0; done < batch; done++) call();
        calls += batch;
        elapsed = performance.now() - start;
      }
      if (round >= 0) samples[index].push((1000 * elapsed) / calls);
    });
  }
  return samples.map((times) => Math.min(...times));
}

/**
 * Milliseconds a call, for calls so long that one is a round.
 * @param {...() => unknown} functions
 */
export const measure_long = (...functions) => quickest_of(7, functions);

/**
 * The same in more rounds, for times that lie close together.
 * @param {...() => unknown} functions
 */
export const measure_close = (...functions) => quickest_of(ROUNDS, functions);

function quickest_of(count, functions) {
  const rounds = Array.from({ length: count }, () =>
    functions.map((call) => {
      const start = performance.now();
      call();
      return performance.now() - start;
    }),
  );
  return functions.map((_, index) => Math.min(...rounds.map((round) => round[index])));
}

export const figure = (number) => Number(number.toPrecision(3)).toLocaleString('en');

export function table(title, columns, rows) {
  const lines = [columns, columns.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`);
  console.log(`\n## ${title}\n\n${lines.join('\n')}`);
}

/**
 * An environment of this many variables, of which eight pass by default. The system finds a name
 * by comparing it with each in turn, so names that share a prefix slow `Object.keys` the most.
 */
export function environment(size, { varied = false } = {}) {
  const env = { HOME: '/home/me', LANG: 'C.UTF-8', LC_ALL: 'C.UTF-8', LOGNAME: 'me' };
  Object.assign(env, { PATH: '/usr/bin:/bin', SHELL: '/bin/sh', TERM: 'xterm', USER: 'me' });
  for (let index = 8; index < size; index++) {
    const prefix = varied ? String.fromCharCode(65 + (index % 26)).repeat(3) : 'APP';
    env[`${prefix}_SETTING_${index}`] = `a value of ordinary length, ${index}`;
  }
  return env;
}

export function set_process_env(env) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}
