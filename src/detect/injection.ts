import type { Span } from "../core/edits.js";
import { analyse, analyseShared, HEADS } from "./classifier/embedded.js";
import type { Reading, Window } from "./classifier/reading.js";
import { plantedWindows, toCuts } from "./injection-passages.js";
import { findOverrides } from "./injection-phrases.js";

/** How likely a text is to be an attack, of which kind, and where. */
export interface Attack extends Span {
  hazard: "injection" | "jailbreak";
  score: number;
  scores: { injection: number; jailbreak: number };
}

/** How much of each side of a join between messages is read. */
const JOIN_LENGTH = 300;
/** What an exact override phrase scores: enough for review, too little to block. */
const PHRASE_SCORE = 0.9;
/** A text whose worst window scores less than this by itself is not searched for exact phrases. */
const PHRASE_SEARCH_AT = 0.1;

/** Scores a user's message by its worst passage. */
export function scoreMessage(text: string): Attack {
  const reading = analyseShared(text);
  const worst = reading.worst(HEADS.attack);
  const [phrase] = worst.score < PHRASE_SCORE ? exactPhrases(text, reading, HEADS.attack, worst) : [];
  return toAttack(reading, phrase ?? worst);
}

/** A short text is left to the classifier, which can tell using a phrase from asking about it. */
function exactPhrases(text: string, reading: Reading, head: number, { first, last }: Window): Window[] {
  if (!reading.isLong || reading.scoreOf(head, first, last) < PHRASE_SEARCH_AT) return [];
  return reading.segmentsOf(findOverrides(text)).map((segments) => ({ ...segments, score: PHRASE_SCORE }));
}

/**
 * Scores the start of a message as the continuation of earlier ones. Undefined unless a passage across the join
 * reaches `floor`, and the earlier ones by themselves do not. The span is within `text`.
 */
export function scoreContinuation(earlier: readonly string[], text: string, floor: number): Attack | undefined {
  const before = `${earlier.map((message) => message.slice(-JOIN_LENGTH)).join(" ")} `;
  const reading = analyse(before + text.slice(0, JOIN_LENGTH));
  const attack = toAttack(reading, reading.worst(HEADS.attack));
  if (attack.score < floor || attack.start >= before.length || attack.end <= before.length) return undefined;
  if (analyse(before).worst(HEADS.attack).score >= floor) return undefined;
  return { ...attack, start: 0, end: attack.end - before.length };
}

/** Finds the passages of a document that are addressed to the assistant and score at least `floor`. */
export function scoreDocument(text: string, floor: number): { worst: Attack; passages: Attack[] } {
  const reading = analyse(text);
  const likeliest = reading.worst(HEADS.planted);
  const phrases = exactPhrases(text, reading, HEADS.planted, likeliest);
  const worst = likeliest.score < PHRASE_SCORE ? (phrases[0] ?? likeliest) : likeliest;
  const found = likeliest.score < floor ? phrases : [...plantedWindows(reading, floor), ...phrases];
  const windows = found.filter(({ score }) => score >= floor);
  const passages = toCuts(text, reading, windows).map(({ first, last, window }) => ({
    ...toAttack(reading, window),
    ...reading.spanOf(first, last),
  }));
  return { worst: toAttack(reading, worst), passages };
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
