import type { Check, Flag } from "./check.js";
import { andThen } from "./deadline.js";
import { EditedText, mergeSpans, type Span } from "./edits.js";
import { type Json, mapText } from "./json.js";
import { KnownValues } from "./known-values.js";
import type { Masker, Sensitive } from "./placeholders.js";
import { runChecks } from "./run-check.js";

/** Finds what to mask in one piece of text, at once. */
export type Finder = (text: string) => readonly Flag[];

type SensitiveSpan = Span & Sensitive;

/** The values that masking checks flagged, in order and without overlaps. */
export function sensitiveSpans(text: string, flags: readonly Flag[]): SensitiveSpan[] {
  const spanned = flags.filter((flag): flag is Flag & Span => (flag.end ?? 0) > (flag.start ?? 0));
  return mergeSpans(spanned).map(({ start, end, kind, hazard }) => ({
    start,
    end,
    kind: kind ?? hazard ?? "value",
    secret: hazard === "secret" || kind === "card",
    value: text.slice(start, end),
  }));
}

/** While it reads no more than this, searching for each value is quicker than indexing them all. */
const SHORT_SEARCH = 4000;

/** `flags` and every repeat of their values: a password is found by the word before it, and its repeat has none. */
export function withRepeats(text: string, flags: readonly Flag[]): readonly Flag[] {
  // An address is found wherever it stands, and most text with a finding has only those.
  const cued = flags.filter(({ kind, start }) => kind !== "email" && start !== undefined);
  if (cued.length === 0) return flags;
  const values = cued.map(({ start, end }) => text.slice(start, end));
  if (values.length * text.length <= SHORT_SEARCH && values.every((value) => standsOnce(text, value))) return flags;
  const byValue = new Map<string, Flag>();
  for (const [index, value] of values.entries()) byValue.set(value, cued[index] as Flag);
  const known = new KnownValues();
  for (const value of byValue.keys()) known.add(value);
  const all = [...flags];
  let next = 0;
  for (const { start, end } of known.find(text)) {
    while ((cued[next]?.start ?? start) < start) next++;
    const isFlagged = cued[next]?.start === start && cued[next]?.end === end;
    if (!isFlagged) all.push({ ...(byValue.get(text.slice(start, end)) as Flag), start, end });
  }
  return all;
}

function standsOnce(text: string, value: string): boolean {
  return !text.includes(value, text.indexOf(value) + 1);
}

export function withPlaceholders(text: string, spans: readonly Span[], names: readonly string[]): EditedText {
  return new EditedText(
    text,
    spans.map(({ start, end }, index) => ({ start, end, replacement: names[index] as string })),
  );
}

/** A finder made of masking checks. It cannot wait, so it takes only those marked `local` that answer at once. */
export function finderOf(checks: readonly Check[]): Finder {
  const immediate = checks.filter(({ masks, local }) => masks && local);
  return (text) =>
    immediate.flatMap((check) => {
      const reports = runChecks([check], text, { stage: "document" });
      if (reports instanceof Promise) return [];
      // A detector that broke cannot say which part is safe, so none of it is.
      return reports.flatMap(({ flags, failed }) =>
        failed ? flags.map((flag) => ({ ...flag, start: 0, end: text.length })) : flags,
      );
    });
}

/** Masks every string, key and number in `value`. A field's name counts as context, as in `"password": "…"`. */
export function maskJson(value: Json, find: Finder, mask: Masker): Json | Promise<Json> {
  const found: SensitiveSpan[][] = [];
  mapText(value, (text, key) => {
    found.push(findInField(text, key, find));
    return text;
  });
  const all = found.flat();
  if (all.length === 0) return value;
  return andThen(mask(all), (names) => {
    let field = 0;
    let used = 0;
    return mapText(value, (text) => {
      const spans = found[field++] as SensitiveSpan[];
      used += spans.length;
      return spans.length === 0 ? text : withPlaceholders(text, spans, names.slice(used - spans.length, used)).text;
    });
  });
}

const SHORTEST_SENSITIVE_VALUE = 3;
const LONGEST_LABEL = 60;
const PASSWORD_FIELD = /(?:pass(?:word|wd|phrase)|pwd)$/i;
const QUOTES = ["'", '"', "`"];

function findInField(text: string, key: string | undefined, find: Finder): SensitiveSpan[] {
  if (text.length < SHORTEST_SENSITIVE_VALUE) return [];
  // Quoted, so that a password does not end at a space or a full stop, as it would in prose.
  const quote =
    key !== undefined && PASSWORD_FIELD.test(key) ? (QUOTES.find((mark) => !text.includes(mark)) ?? "") : "";
  const label = key === undefined ? "" : `${key.slice(-LONGEST_LABEL)}: ${quote}`;
  const flags = find(label + text + quote).flatMap((flag) => {
    const end = Math.min((flag.end ?? 0) - label.length, text.length);
    return end > 0 ? { ...flag, start: Math.max(0, (flag.start ?? 0) - label.length), end } : [];
  });
  return flags.length === 0 ? [] : sensitiveSpans(text, flags);
}
