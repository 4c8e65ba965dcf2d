export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  replacement: string;
}

/** Whether each span has some length and ends before the next starts, as those of one detector do. */
export function areApart(spans: readonly Partial<Span>[]): boolean {
  let reached = 0;
  for (const { start = 0, end = 0 } of spans) {
    if (start < reached || end <= start) return false;
    reached = end;
  }
  return true;
}

/** Spans in order, with overlapping ones merged into the first, so that no part of either is left showing. */
export function mergeSpans<T extends Span>(spans: readonly T[]): T[] {
  if (areApart(spans)) return spans.slice();
  const merged: T[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) merged.push(span);
    else if (span.end > last.end) merged[merged.length - 1] = { ...last, end: span.end };
  }
  return merged;
}

/** Text with some spans replaced, which can map offsets in both directions. */
export class EditedText {
  readonly text: string;
  readonly #before: readonly Span[];
  readonly #after: Span[] = [];

  /** `edits` are in order and do not overlap. */
  constructor(original: string, edits: readonly Edit[]) {
    let text = "";
    let copied = 0;
    for (const { start, end, replacement } of edits) {
      text += original.slice(copied, start) + replacement;
      this.#after.push({ start: text.length - replacement.length, end: text.length });
      copied = end;
    }
    this.text = text + original.slice(copied);
    this.#before = edits;
  }

  toOriginal(span: Span): Span {
    return mapSpan(span, this.#after, this.#before);
  }

  toEdited(span: Span): Span {
    return mapSpan(span, this.#before, this.#after);
  }
}

function mapSpan({ start, end }: Span, from: readonly Span[], to: readonly Span[]): Span {
  return { start: mapOffset(start, "start", from, to), end: mapOffset(end, "end", from, to) };
}

/** An offset inside a replaced span moves to that span's edge. */
function mapOffset(offset: number, edge: keyof Span, from: readonly Span[], to: readonly Span[]): number {
  let low = 0;
  let high = from.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((from[middle] as Span).start < offset) low = middle + 1;
    else high = middle;
  }
  const source = from[low - 1];
  const target = to[low - 1];
  if (!source || !target) return offset;
  return offset < source.end ? target[edge] : target.end + offset - source.end;
}
