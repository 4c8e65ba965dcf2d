import { PLACEHOLDER } from "../../../src/core/placeholders.js";

/** A stretch of text to mark. */
export interface Span {
  start: number;
  end: number;
}

export interface Segment {
  start: number;
  text: string;
  marked: boolean;
  placeholder: boolean;
}

/** Cuts text wherever a mark or a placeholder starts or ends. Marks may overlap; a placeholder is never cut. */
export function segment(text: string, spans: readonly Span[]): Segment[] {
  const marks = merge(spans);
  const segments: Segment[] = [];
  let at = 0;
  let next = 0;
  const currentMark = (): Span | undefined => {
    while ((marks[next]?.end ?? Infinity) <= at) next++;
    return marks[next];
  };
  const take = (end: number, marked: boolean, placeholder: boolean): void => {
    segments.push({ start: at, text: text.slice(at, end), marked, placeholder });
    at = end;
  };
  const takePlain = (end: number): void => {
    while (at < end) {
      const mark = currentMark();
      const inside = mark !== undefined && mark.start <= at;
      take(Math.min(end, (inside ? mark.end : mark?.start) ?? end), inside, false);
    }
  };
  for (const { 0: placeholder, index } of text.matchAll(PLACEHOLDER)) {
    takePlain(index);
    const end = index + placeholder.length;
    take(end, (currentMark()?.start ?? Infinity) < end, true);
  }
  takePlain(text.length);
  return segments;
}

function merge(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end } of spans.filter(({ start, end }) => start < end).sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

/** Where any of `values` first stands in `text`. */
export function spansOf(text: string, values: readonly string[]): Span[] {
  return values.flatMap((value) => {
    const start = text.indexOf(value);
    return start < 0 ? [] : { start, end: start + value.length };
  });
}

// Joiners and variation selectors stay: ordinary emoji and several scripts are spelt with them.
const HIDDEN = /[^\P{Cc}\t\n\r]|[\u00ad\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** Spells out the characters that would hide or reorder text, so that a reviewer reads what the model read. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = character.codePointAt(0) as number;
    const isTagLetter = code >= 0xe0020 && code < 0xe007f;
    return `‹${isTagLetter ? String.fromCharCode(code - 0xe0000) : `U+${code.toString(16).toUpperCase().padStart(4, "0")}`}›`;
  });
}
