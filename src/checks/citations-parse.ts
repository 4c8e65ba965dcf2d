import type { Span } from "../core/edits.js";
import { PLACEHOLDER } from "../core/placeholders.js";
import { sentenceEnds } from "../core/sentences.js";

export interface Quote extends Span {
  words: string;
  /** The sources it is credited to. */
  ids: string[];
}

/** A sentence that quotes or cites. */
export interface CitingSentence extends Span {
  /** Without its markers. */
  claim: string;
  ids: string[];
  quotes: Quote[];
}

interface Marker extends Span {
  ids: string[];
}

const QUOTE_OR_MARKER =
  /(?<!\d)"([^"]{1,5000})"|“([^“”]{1,5000})["”]|«([^«»]{1,5000})»|(?<![\p{L}\p{N}])['‘]((?:[^'‘’\n]|['’](?=\p{L})){1,1000})['’](?!\p{L})|\[\^?([^[\]\n]{1,200})\]/gu;
const LOOKS_LIKE_ID = /^(?!sic$|x$)[\p{L}\p{N}][\p{L}\p{N}_.:/#-]*$|^\p{Lu}.{0,40} \d{1,4}$/u;
const ENDS_ABBREVIATION = /\b(?:al|e\.g|i\.e|vs|Dr|Prof|Fig|pp?)\. $/;

/** Finds quotations and `[id]` markers, and groups them by sentence. A quotation may run over several. */
export function findCitations(text: string, known: ReadonlySet<string>): CitingSentence[] {
  const sentences: CitingSentence[] = [];
  const parts = findParts(text, known);
  let [start, first, next] = [0, 0, 0];
  for (const end of [...sentenceEnds(text), text.length]) {
    while ((parts[next]?.end ?? Infinity) <= end) next++;
    const coming = parts[next];
    const inside = coming !== undefined && coming.start < end;
    // A marker after the full stop belongs to the sentence before it.
    const trails = coming?.start === end && !("words" in coming) && text[end - 1] !== "\n";
    if (end < text.length && (inside || trails || ENDS_ABBREVIATION.test(text.slice(Math.max(0, end - 7), end))))
      continue;
    if (next > first) sentences.push(toSentence(text, { start, end }, parts.slice(first, next)));
    [start, first] = [end, next];
  }
  return sentences;
}

function findParts(text: string, known: ReadonlySet<string>): (Quote | Marker)[] {
  return Array.from(text.matchAll(QUOTE_OR_MARKER)).flatMap((match): (Quote | Marker)[] => {
    const span = { start: match.index, end: match.index + match[0].length };
    const list = match[5];
    if (list === undefined) return [{ ...span, words: match.slice(1).join(""), ids: [] }];
    const ids = known.has(list) ? [list] : list.split(/[,;]/).map((id) => id.trim());
    if (ids.some((id) => known.has(id))) return [{ ...span, ids }];
    // Not a made-up source: `list[0]`, a link's label, a placeholder or "[sic]".
    const isOther =
      /\w/.test(text[span.start - 1] ?? "") || text[span.end] === "(" || match[0].search(PLACEHOLDER) === 0;
    return !isOther && ids.every((id) => LOOKS_LIKE_ID.test(id)) ? [{ ...span, ids }] : [];
  });
}

function toSentence(text: string, span: Span, parts: (Quote | Marker)[]): CitingSentence {
  const markers = parts.filter((part) => !("words" in part));
  const quotes: Quote[] = [];
  // A quotation is credited to the markers that next follow it, or else to the last in its sentence.
  let ids = markers.at(-1)?.ids ?? [];
  let later: Span | undefined;
  for (const part of parts.toReversed()) {
    if ("words" in part) quotes.push({ ...part, ids });
    else
      ids =
        later && !("words" in later) && later.start - part.end <= 2 ? [...part.ids, ...ids].slice(0, 100) : part.ids;
    later = part;
  }
  const starts = [span.start, ...markers.map(({ end }) => end)];
  const claim = starts.map((start, index) => text.slice(start, markers[index]?.start ?? span.end).trimEnd()).join("");
  return {
    ...span,
    claim: claim.trim(),
    ids: [...new Set(markers.flatMap((marker) => marker.ids))],
    quotes: quotes.reverse(),
  };
}
