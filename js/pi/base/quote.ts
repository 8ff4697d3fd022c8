/** Returns `text` as one word of a POSIX shell. */
export const quote_for_shell = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
