import type { Span } from "../core/edits.js";
import { invalidOption } from "../core/errors.js";

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
// A word; or one character, of a script that has no spaces or a symbol. Spaces, dashes and underscores only separate.
// Repeats are bounded, so that no run can overflow the stack.
const TOKEN = `(?:[[\\p{L}\\p{N}]--[${UNSPACED}]][[\\p{L}\\p{N}\\p{M}\\p{DI}]--[${UNSPACED}]]{0,4095}|[^\\s\\p{Pd}_\\p{DI}][\\p{M}ﾞﾟ]{0,30})`;

interface Branch {
  next?: Map<string, Branch>;
  endsTerm?: true;
}

function comparable(token: string): string {
  if (/^[!-~]+$/.test(token)) return token.toLowerCase();
  // Upper case first, so that ß meets SS and ς meets Σ.
  return token
    .replace(/\p{DI}/gu, "")
    .normalize("NFKC")
    .toUpperCase()
    .toLowerCase()
    .replace("’", "'");
}

/** Words and phrases, matched whole in any letter case or width. The number of terms does not affect speed. */
export class Terms {
  readonly #root: Branch = {};
  readonly #token = new RegExp(TOKEN, "gv");

  /** `name` is the check that errors should name. */
  constructor(name: string, terms: readonly string[]) {
    if (!Array.isArray(terms)) throw invalidOption(`\`${name}\` takes \`terms\` as a list.`, "Put them in [ ].");
    for (const [index, term] of terms.entries()) {
      const tokens = typeof term === "string" ? term.match(this.#token) : null;
      if (!tokens) {
        throw invalidOption(
          `Term ${index + 1} of \`${name}\` is empty or is not text.`,
          "Remove it, or put it in quotes.",
        );
      }
      let branch = this.#root;
      for (const token of tokens.map(comparable)) {
        branch.next ??= new Map();
        if (!branch.next.has(token)) branch.next.set(token, {});
        branch = branch.next.get(token) as Branch;
      }
      branch.endsTerm = true;
    }
  }

  /** Every place where a term stands. Spans may overlap. */
  find(text: string): Span[] {
    const spans: Span[] = [];
    let open: { start: number; branch: Branch }[] = [];
    for (const { 0: written, index } of text.matchAll(this.#token)) {
      const token = comparable(written);
      open.push({ start: index, branch: this.#root });
      open = open.flatMap(({ start, branch }) => {
        const next = branch.next?.get(token);
        if (next?.endsTerm) spans.push({ start, end: index + written.length });
        return next?.next ? { start, branch: next } : [];
      });
    }
    return spans;
  }

  /** Whether the text is one term and nothing else, closing punctuation aside. */
  matchesWhole(text: string): boolean {
    let branch: Branch | undefined = this.#root;
    let matched = false;
    for (const [written] of text.matchAll(this.#token)) {
      const token = comparable(written);
      branch = branch?.next?.get(token);
      matched = branch?.endsTerm ?? (matched && /^[.!?。।]$/.test(token));
      if (!branch && !matched) break;
    }
    return matched;
  }
}
