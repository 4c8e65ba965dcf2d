import type { Span } from "./edits.js";

const PREFIX_LENGTH = 4;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** Finds any of many exact values in one pass, as whole words. Values under four characters are ignored. */
export class KnownValues {
  readonly #values = new Set<string>();
  readonly #lengthsByPrefix = new Map<number, number[]>();
  /** A bit for each first character, which rules most places out before any look-up. */
  #firstUnits = 0;

  add(value: string): void {
    if (value.length < PREFIX_LENGTH) return;
    this.#values.add(value);
    this.#firstUnits |= 1 << (value.charCodeAt(0) & 31);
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
      if (!((this.#firstUnits >>> (text.charCodeAt(start) & 31)) & 1)) continue;
      const lengths = this.#lengthsByPrefix.get(prefixAt(text, start));
      if (!lengths || splitsWord(text, start)) continue;
      const length = lengths.find(
        (n) => !splitsWord(text, start + n) && this.#values.has(text.slice(start, start + n)),
      );
      if (length === undefined) continue;
      const end = Math.min(start + length, text.length);
      spans.push({ start, end });
      start = end - 1;
    }
    return spans;
  }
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
