import type { Span } from "./edits.js";

const PREFIX_LENGTH = 4;
const PAIR_BITS = 512;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

// V8 has many kinds of string; once it has seen five, looking the method up on each character is slow.
const { charCodeAt } = String.prototype;

/** Finds any of many exact values in one pass, as whole words. Values under four characters are ignored. */
export class KnownValues {
  readonly #values = new Set<string>();
  readonly #lengthsByPrefix = new Map<number, number[]>();
  /** A bit for each first character, which rules most places out before any look-up. */
  #firstUnits = 0;
  /** A bit for each pair of characters in a prefix. Any other pair rules out three places at once. */
  readonly #pairs = new Int32Array(PAIR_BITS / 32);

  add(value: string): void {
    if (value.length < PREFIX_LENGTH) return;
    this.#values.add(value);
    this.#firstUnits |= 1 << (value.charCodeAt(0) & 31);
    for (let at = 0; at + 2 <= PREFIX_LENGTH; at++) {
      const pair = pairAt(value, at);
      this.#pairs[pair >> 5] = (this.#pairs[pair >> 5] as number) | (1 << pair);
    }
    const prefix = prefixAt(value, 0);
    const lengths = this.#lengthsByPrefix.get(prefix) ?? [];
    if (lengths.includes(value.length)) return;
    this.#lengthsByPrefix.set(
      prefix,
      [...lengths, value.length].sort((a, b) => b - a),
    );
  }

  find(text: string): Span[] {
    const spans: Span[] = [];
    if (this.#values.size === 0) return spans;
    const { length: size } = text;
    for (let start = 0; start + PREFIX_LENGTH <= size; start++) {
      const pair = pairAt(text, start + PREFIX_LENGTH - 2);
      if (!(((this.#pairs[pair >> 5] as number) >> pair) & 1)) {
        start += PREFIX_LENGTH - 2;
        continue;
      }
      if (!((this.#firstUnits >>> (charCodeAt.call(text, start) & 31)) & 1)) continue;
      const lengths = this.#lengthsByPrefix.get(prefixAt(text, start));
      if (!lengths || splitsWord(text, start)) continue;
      const length = this.#longestAt(text, start, lengths);
      if (length === undefined) continue;
      const end = Math.min(start + length, text.length);
      spans.push({ start, end });
      start = end - 1;
    }
    return spans;
  }

  // Apart from `find`, where a closure would make V8 allocate for every character.
  #longestAt(text: string, start: number, lengths: readonly number[]): number | undefined {
    return lengths.find((n) => !splitsWord(text, start + n) && this.#values.has(text.slice(start, start + n)));
  }
}

function pairAt(text: string, at: number): number {
  return (charCodeAt.call(text, at) * 37 + charCodeAt.call(text, at + 1)) & (PAIR_BITS - 1);
}

function prefixAt(text: string, at: number): number {
  return (
    (text.charCodeAt(at) << 21) ^
    (text.charCodeAt(at + 1) << 14) ^
    (text.charCodeAt(at + 2) << 7) ^
    text.charCodeAt(at + 3)
  );
}

function splitsWord(text: string, at: number): boolean {
  return WORD_CHARACTER.test(text[at - 1] ?? "") && WORD_CHARACTER.test(text[at] ?? "");
}
