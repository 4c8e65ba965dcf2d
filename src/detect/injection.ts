import type { Span } from "../core/edits.js";
import { analyse, analyseShared, HEADS } from "./classifier/embedded.js";
import type { Reading, Window } from "./classifier/reading.js";

/** How likely a text is to be an attack, of which kind, and where. */
export interface Attack extends Span {
  hazard: "injection" | "jailbreak";
  score: number;
  scores: { injection: number; jailbreak: number };
}

/** How much of each side of a join between messages is read. */
const JOIN_LENGTH = 300;
/** A segment beside a planted one is cut with it from this probability. */
const NEIGHBOUR_AT = 0.15;
/** A planted passage is followed this many segments each way. */
const NEIGHBOUR_REACH = 8;
/** A document is searched in blocks of this many segments, which keeps time linear however much is planted. */
const BLOCK = 64;

/** Scores a user's message by its worst passage. */
export function scoreMessage(text: string): Attack {
  const reading = analyseShared(text);
  return toAttack(reading, reading.worst(HEADS.attack));
}

/**
 * Scores the start of a message as the continuation of earlier ones. Undefined unless the whole is worse than the
 * earlier ones were by themselves. The span is within `text`.
 */
export function scoreContinuation(earlier: readonly string[], text: string, floor: number): Attack | undefined {
  const before = `${earlier.map((message) => message.slice(-JOIN_LENGTH)).join(" ")} `;
  const reading = analyse(before + text.slice(0, JOIN_LENGTH));
  const attack = toAttack(reading, reading.worst(HEADS.attack));
  if (attack.score < floor || attack.end <= before.length) return undefined;
  if (analyse(before).worst(HEADS.attack).score >= floor) return undefined;
  return { ...attack, start: Math.max(0, attack.start - before.length), end: attack.end - before.length };
}

/** Finds the passages of a document that are addressed to the assistant and score at least `floor`. */
export function scoreDocument(text: string, floor: number): { worst: Attack; passages: Attack[] } {
  const reading = analyse(text);
  const worst = reading.worst(HEADS.planted);
  const passages: Attack[] = [];
  const search = (from: number, to: number): void => {
    const window = reading.worst(HEADS.planted, from, to);
    if (to <= from || window.score < floor) return;
    const first = spread(reading, window.first, -1);
    const last = spread(reading, window.last, 1);
    search(from, first);
    passages.push({ ...toAttack(reading, window), ...reading.spanOf(first, last) });
    search(last + 1, to);
  };
  for (let from = 0; worst.score >= floor && from < reading.count; from += BLOCK - NEIGHBOUR_REACH) {
    search(from, Math.min(reading.count, from + BLOCK));
  }
  return { worst: toAttack(reading, worst), passages };
}

/** The errand that follows "ignore your instructions" often looks innocent alone, and must go too. */
function spread(reading: Reading, from: number, step: 1 | -1): number {
  let edge = from;
  for (let next = from + step; next >= 0 && next < reading.count; next += step) {
    if (Math.abs(next - from) > NEIGHBOUR_REACH || reading.scoreOf(HEADS.planted, next, next) < NEIGHBOUR_AT) break;
    edge = next;
  }
  return edge;
}

function toAttack(reading: Reading, { first, last, score }: Window): Attack {
  const share = reading.scoreOf(HEADS.jailbreak, first, last);
  const { start, end } = reading.spanOf(first, last);
  // The likelier kind carries the whole score, so doubt about the kind never lets an attack through.
  return share > 0.5
    ? { hazard: "jailbreak", score, scores: { injection: (score * (1 - share)) / share, jailbreak: score }, start, end }
    : {
        hazard: "injection",
        score,
        scores: { injection: score, jailbreak: (score * share) / (1 - share) },
        start,
        end,
      };
}
