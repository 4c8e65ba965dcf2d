const WORDS_PER_CACHE_LINE = 16;
const sink = new Int32Array(1);

/** Draws a table into the processor's cache. Reading it in order costs far less than missing it line by line. */
export function prefetch(table: Int32Array): void {
  let seen = 0;
  for (let index = 0; index < table.length; index += WORDS_PER_CACHE_LINE) seen |= table[index] as number;
  keep(seen);
}

/** Keeps the compiler from dropping reads that nothing else uses. */
export function keep(seen: number): void {
  sink[0] = seen;
}
