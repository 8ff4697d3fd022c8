// Asks the user for a value that is never on screen, in the editor's history or in the session.

import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import { decodeKittyPrintable, matchesKey, wrapTextWithAnsi } from '@earendil-works/pi-tui';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

const HINT = 'Type or paste it. Nothing is shown. Enter gives it, and Esc declines.';

/** Gives nothing if the user declines. Over RPC it is for the client to hide what is typed. */
export async function ask_hidden(ctx: ExtensionContext, question: string, signal?: AbortSignal) {
  if (signal?.aborted) return undefined;
  const value =
    ctx.mode === 'tui'
      ? await ask_in_terminal(ctx, question, signal)
      : await ctx.ui.input(question, undefined, signal && { signal });
  // A copied value often ends in a line break.
  return value?.replace(/\r?\n$/, '') || undefined;
}

function ask_in_terminal(ctx: ExtensionContext, question: string, signal?: AbortSignal) {
  return ctx.ui.custom<string | undefined>((tui, theme, _, done) => {
    let value = '';
    let is_pasting = false;
    const decline = () => done(undefined);
    signal?.addEventListener('abort', decline);

    function take_paste(data: string) {
      const [pasted = '', after] = data.replace(PASTE_START, '').split(PASTE_END);
      // A terminal sends a pasted line break as a carriage return.
      value += pasted.replace(/\r\n?/g, '\n');
      is_pasting = after === undefined;
    }

    return {
      handleInput(data: string) {
        if (is_pasting || data.startsWith(PASTE_START)) take_paste(data);
        else if (matchesKey(data, 'enter')) done(value);
        else if (matchesKey(data, 'escape') || matchesKey(data, 'ctrl+c')) decline();
        else if (matchesKey(data, 'backspace')) value = [...value].slice(0, -1).join('');
        else if (matchesKey(data, 'ctrl+u')) value = '';
        else value += decodeKittyPrintable(data) ?? (/\p{Cc}/u.test(data) ? '' : data);
        tui.requestRender();
      },
      render(width: number) {
        const count = theme.fg('accent', `> (${[...value].length} characters)`);
        const lines = ['', ...question.split('\n'), count, theme.fg('dim', HINT), ''];
        return lines.flatMap((line) => wrapTextWithAnsi(line, width));
      },
      invalidate() {},
      dispose: () => signal?.removeEventListener('abort', decline),
    };
  });
}
