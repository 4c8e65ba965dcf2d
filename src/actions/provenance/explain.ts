import type { Leaf } from "./arguments.js";
import type { Evidence } from "./evidence.js";
import { firstIn } from "./inquiry.js";
import type { ProvenanceHold } from "./observation.js";
import type { Passage } from "./passages.js";
import { pairsOf, tellingWords } from "./words.js";

const EXCERPT_MARGIN = 80;
const LONGEST_QUOTED_PASSAGE = 100_000;

/** Reasons reach logs and the model, so they repeat a name only if it cannot be a value or an instruction. */
function safeName(name: string | undefined): string | undefined {
  return name !== undefined && /^[a-z_][a-z_]{0,29}\d?$/i.test(name) ? name : undefined;
}

/** Such as "`recipient`". */
export function argumentOf({ argument }: Leaf): string {
  return safeName(argument) ? `\`${argument}\`` : "an argument";
}

/** Such as "the body of item 12 in the result of read_inbox". */
export function placeOf({ author, source, field, item }: Passage): string {
  if (author === "model") return `an earlier call to ${source.tool?.name}`;
  const id = item?.id !== undefined && /^[\w-]{1,6}$/.test(item.id) ? `item ${item.id} in ` : "";
  return `${safeName(field) ? `the ${field} of ` : ""}${id}${source.label}`;
}

/** The first untrusted passage that holds a value. */
export function untrustedOrigin({ untrusted }: Evidence, key: string): Passage | undefined {
  return untrusted.values.get(key) ?? (key.includes(" ") ? wholePhrase(key) : undefined);

  function wholePhrase(phrase: string): Passage | undefined {
    const pairs = [...pairsOf(phrase.slice(0, 300))];
    return pairs.every((pair) => untrusted.pairs.get(pair)) ? firstIn(untrusted.pairs, pairs) : undefined;
  }
}

/** A hold on one value, quoting whole passages until `withExcerpts` cuts them. `sought` is the text to quote around, if not the value itself. */
export function holdOn(
  leaf: Leaf,
  rule: string,
  reason: string,
  passages: readonly (Passage | undefined)[],
  sought = leaf.text,
): ProvenanceHold {
  const origins = passages
    .filter((passage) => passage !== undefined)
    .map((passage) => ({ source: placeOf(passage), excerpt: passage.text }));
  return { rule, reason, argument: leaf.argument, value: leaf.text, origins, sought };
}

/** Passages are masked before they are cut: a detector would miss a fragment of a key or a number. */
export function withExcerpts({ sought = "", ...hold }: ProvenanceHold, mask: (text: string) => string): ProvenanceHold {
  const cut = (passage: string): string => excerptOf(mask(passage.slice(0, LONGEST_QUOTED_PASSAGE)), mask(sought));
  return hold.origins
    ? { ...hold, origins: hold.origins.map(({ source, excerpt }) => ({ source, excerpt: cut(excerpt) })) }
    : hold;
}

function excerptOf(whole: string, sought: string): string {
  if (whole.length <= EXCERPT_MARGIN * 3) return whole.trim();
  const text = whole.slice(0, 6000);
  const longestWord = (): string =>
    [...tellingWords(sought.slice(0, 300))].sort((a, b) => b.length - a.length)[0] ?? "";
  const exact = text.indexOf(sought);
  const at = exact >= 0 ? exact : Math.max(0, text.toLowerCase().indexOf(longestWord().toLowerCase()));
  const start = Math.max(0, at - EXCERPT_MARGIN);
  const end = at + Math.min(sought.length, EXCERPT_MARGIN) + EXCERPT_MARGIN;
  let excerpt = text.slice(start, end);
  if (start > 0) excerpt = excerpt.replace(/^\S*[\d\s()-]*/, "… ");
  if (end < whole.length) excerpt = excerpt.replace(/\s[\d\s()+-]*\S*$/, " …");
  return excerpt.trim();
}
