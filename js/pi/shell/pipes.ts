// Masks a command's output before Pi streams it, or saves it to a temporary file.

import type { BashOperations } from '@earendil-works/pi-coding-agent';
import type { Chunks } from '../../lib/masker.js';
import { withheld } from '../base/notify.ts';
import { entry_of } from '../base/state.ts';
import { PLACEHOLDER_START } from '../masking/placeholders.ts';

/** How much of one pipe may wait for a few held bytes of the other. */
const MAX_WAITING = 64 * 1024;

export type Exec = BashOperations['exec'];

interface Pipe {
  chunks: Chunks;
  /** Masked bytes that wait their turn. */
  ready: Buffer;
}

/**
 * stdout and stderr share one callback, so a chunk of one can land inside a secret of the other.
 * Each is therefore masked on its own, and the two are put back in the order in which they came.
 */
export class Pipes {
  #pipes = new Map<unknown, Pipe>();
  /** The chunks that have come and not yet gone, by their length. */
  #turns: { pipe: Pipe; length: number }[] = [];

  constructor(
    private create_chunks: () => Chunks,
    private write: (bytes: Buffer) => void,
  ) {}

  push(source: unknown, chunk: Buffer) {
    const create = () => ({ chunks: this.create_chunks(), ready: Buffer.alloc(0) });
    const pipe = entry_of(this.#pipes, source, create);
    this.#turns.push({ pipe, length: chunk.length });
    this.#take(pipe, pipe.chunks.push(chunk));
    this.#drain();
  }

  end() {
    for (const pipe of this.#pipes.values()) this.#take(pipe, pipe.chunks.end());
    this.#drain();
  }

  #take(pipe: Pipe, output: Buffer) {
    pipe.ready = pipe.ready.length > 0 ? Buffer.concat([pipe.ready, output]) : output;
    if (!output.includes(PLACEHOLDER_START)) return;
    // The lengths no longer fit, and no turn may cut a placeholder. So all goes in the first.
    const turns = this.#turns.filter((turn) => turn.pipe === pipe);
    for (const turn of turns) turn.length = 0;
    const [first] = turns;
    const last = turns.at(-1);
    if (first) first.length = pipe.ready.length;
    // What is held back comes out in the last.
    if (last) last.length += pipe.chunks.held();
  }

  #drain() {
    for (let turn = this.#turns[0]; turn; turn = this.#turns[0]) {
      const bytes = turn.pipe.ready.subarray(0, turn.length);
      turn.pipe.ready = turn.pipe.ready.subarray(bytes.length);
      turn.length -= bytes.length;
      if (bytes.length > 0) this.write(bytes);

      const is_blocking = [...this.#pipes.values()].some(({ ready }) => ready.length > MAX_WAITING);
      if (turn.length > 0 && !is_blocking) return;
      this.#turns.shift();
      if (turn.length > 0) this.#turns.push(turn);
    }
  }
}

/** A throw in `onData` would end Pi, so a failure withholds the rest of the output instead. */
export function masked_exec(exec: Exec, create_chunks: () => Chunks): Exec {
  return async (command, cwd, options) => {
    let pipes: Pipes | undefined = new Pipes(create_chunks, options.onData);
    const safely = (work: () => void) => {
      try {
        work();
      } catch (error) {
        pipes = undefined;
        options.onData(Buffer.from(`\n${withheld(error)}\n`));
      }
    };
    // Pi makes this the listener of each pipe, so `this` says which one a chunk is from.
    function onData(this: unknown, chunk: Buffer) {
      safely(() => pipes?.push(this, chunk));
    }
    try {
      return await exec(command, cwd, { ...options, onData });
    } finally {
      safely(() => pipes?.end());
      pipes = undefined;
    }
  };
}
