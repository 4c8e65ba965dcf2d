import { mergeSpans, type Span } from "../../core/edits.js";
import { type Dictionary, reveal, SEARCH_MARGIN } from "../normalise/reveal.js";
import { SEGMENT_FIELDS } from "./reading.js";

interface FirstReading {
  text: string;
  segments: number[];
  suspects: readonly number[];
}

/**
 * The segments of a text, with those around each disguised run read again, spelt out. Only those are read twice, so
 * one escaped link does not double the cost of a long page. Offsets stay those of the original. It may write over
 * `first.segments`.
 */
export function rereadDisguised(first: FirstReading, wordsAt: Dictionary, read: (text: string) => number[]): number[] {
  const { text, segments, suspects } = first;
  const pieces: number[][] = [];
  let copied = 0;
  let nextSuspect = 0;
  for (const range of suspectRanges(first)) {
    const start = range.start === 0 ? 0 : (segments[range.start] as number);
    const end = segments[range.end] ?? text.length;
    const within: number[] = [];
    while ((suspects[nextSuspect] ?? end) < end) within.push((suspects[nextSuspect++] as number) - start);
    const revealed = reveal(text.slice(start, end), within, wordsAt);
    if (!revealed) continue;
    const again = read(revealed.text);
    for (let field = 0; field < again.length; field += SEGMENT_FIELDS) {
      const span = revealed.toOriginal({ start: again[field] as number, end: again[field + 1] as number });
      again[field] = start + span.start;
      again[field + 1] = start + span.end;
    }
    pieces.push(segments.slice(copied, range.start), again);
    copied = range.end;
  }
  if (pieces.length === 0) return segments;
  pieces.push(segments.slice(copied));
  return join(pieces, segments);
}

/** As `flat`, which takes many times as long, but written over an array that is already about the right length. */
function join(pieces: readonly number[][], joined: number[]): number[] {
  let filled = 0;
  for (const piece of pieces) for (const value of piece) joined[filled++] = value;
  joined.length = filled;
  return joined;
}

/** Ranges of `segments` that cover every suspect with its margin, in order and apart. */
function suspectRanges({ segments, suspects }: FirstReading): Span[] {
  let start = 0;
  let end = 0;
  const ranges = suspects.map((offset) => {
    while ((segments[start + SEGMENT_FIELDS] ?? Infinity) <= offset - SEARCH_MARGIN) start += SEGMENT_FIELDS;
    while ((segments[end] ?? Infinity) <= offset + SEARCH_MARGIN) end += SEGMENT_FIELDS;
    // One longer while merging, so that ranges which only touch, or are empty, merge too.
    return { start, end: end + 1 };
  });
  return mergeSpans(ranges).map((range) => ({ start: range.start, end: range.end - 1 }));
}
