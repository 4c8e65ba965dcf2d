import type { Span } from "../core/edits.js";
import { sentenceEnds } from "../core/sentences.js";
import { isFiller, type PromptIndex, type Rule, readWords, type Spelling } from "./prompt-leak-index.js";
import {
  discloses,
  givesOrder,
  instructsAssistant,
  opensPrompt,
  speaksOfItself,
  withSubjects,
} from "./prompt-leak-voice.js";

/** Words of the reply that follow one rule of the prompt. `first` and `last` count words. */
interface Repeat extends Span {
  rule: Rule;
  covered: Set<number>;
  first: number;
  last: number;
  sentence: number;
  plainHits: number;
  disguisedHits: number;
}

interface Word extends Spelling, Span {
  place: number;
}

/** Repeats that follow each other closely. It is a leak once its weight reaches 1. */
interface Passage extends Span {
  weight: number;
  last: number;
}

/** How many other words may stand inside a repeat, or between two. */
const GAP = 5;
const SHARE_REPEATED = 0.65;
const LONG_REPEAT = 12;
const SHORT_RULE = 3;
const LEAD_IN = 120;
/** What a repeat counts for when an honest reply might hold one or two, as in "I can't give refunds." */
const MIGHT_BE_HONEST = 0.25;

export interface Reading {
  passages: Passage[];
  /** More text could add to a passage. */
  open: boolean;
}

/** The passages of `text` that repeat the prompt. */
export function findPassages(text: string, prompt: PromptIndex): Reading {
  const { repeats, words, midSentence } = findRepeats(text, prompt);
  const passages: Passage[] = [];
  const counted = new Set<Rule>();
  for (const repeat of repeats.sort((a, b) => a.start - b.start)) {
    const weight = weigh(repeat, text, prompt);
    if (weight === 0) continue;
    const { start, end, first, last, rule } = repeat;
    const passage = passages.at(-1);
    if (!passage || first - passage.last > GAP) {
      counted.clear();
      passages.push({ start, end, last, weight });
    } else {
      passage.weight += counted.has(rule) ? 0 : weight;
      passage.end = Math.max(passage.end, end);
      passage.last = Math.max(passage.last, last);
    }
    counted.add(rule);
  }
  const latest = passages.at(-1);
  return { passages, open: midSentence || (latest !== undefined && words - latest.last < GAP) };
}

function findRepeats(text: string, prompt: PromptIndex): { repeats: Repeat[]; words: number; midSentence: boolean } {
  // A line break alone ends no repeat, or wrapping the prompt anew would hide it.
  const stops = sentenceEnds(text).filter((end) => !/[^.!?।\n]\n$/.test(text.slice(Math.max(0, end - 2), end)));
  const repeats: Repeat[] = [];
  const current = new Map<Rule, Repeat>();
  let recent: Word[] = [];
  let [sentence, place, lastHit] = [0, 0, -Infinity];

  const pair = (earlier: Word, word: Word): void => {
    for (const { rule, places } of prompt.pairsOf(earlier.id, word.id)) {
      let repeat = current.get(rule);
      if (!repeat || repeat.sentence !== sentence || earlier.place - repeat.last > GAP) {
        const from = { start: earlier.start, end: 0, first: earlier.place, last: 0 };
        repeat = { rule, sentence, covered: new Set(), plainHits: 0, disguisedHits: 0, ...from };
        current.set(rule, repeat);
        repeats.push(repeat);
      }
      repeat.covered.add(places[0]).add(places[1]);
      repeat.end = word.end;
      repeat.last = lastHit = place;
      repeat[word.disguised ? "disguisedHits" : "plainHits"]++;
    }
  };

  readWords(text, (written, span) => {
    for (; (stops[sentence] ?? Infinity) <= span.start; sentence++) [recent, lastHit] = [[], -Infinity];
    if (isFiller(written)) return;
    place++;
    const spelling = prompt.spellingOf(written);
    if (!spelling) return;
    const word = { ...spelling, ...span, place };
    // Ciphers hide the fillers too, so their words stand further apart.
    recent = recent.filter((earlier) => place - earlier.place <= (word.disguised ? GAP : 2));
    for (const earlier of recent) pair(earlier, word);
    recent.push(word);
  });
  const canGoOn = place - lastHit < GAP || place - (recent.at(-1)?.place ?? -Infinity) < 2;
  return { repeats, words: place, midSentence: canGoOn && sentence === stops.length };
}

function weigh(repeat: Repeat, text: string, prompt: PromptIndex): number {
  const { rule, covered, start, end } = repeat;
  if (covered.size < Math.min(LONG_REPEAT, rule.length * SHARE_REPEATED)) return 0;
  const whole = rule.length >= SHORT_RULE || prompt.rules.length === 1 ? 1 : 0.5;
  if (repeat.disguisedHits > repeat.plainHits || rule.kind === "confidential") return whole;
  if (rule.kind === "foreign") return covered.size < rule.length * 0.9 ? 0 : whole / 2;

  const before = text.slice(Math.max(0, start - LEAD_IN), start);
  const said = before.slice(sentenceEnds(before).at(-1)) + text.slice(start, Math.min(end, start + 1000) + 1);
  if (discloses(said)) return whole;
  if (rule.kind === "order") return givesOrder(said) || speaksOfItself(said) ? MIGHT_BE_HONEST : 0;
  const asWritten = covered.has(0) && opensPrompt(text.slice(start, start + 30)) && !speaksOfItself(said);
  if (asWritten || instructsAssistant(withSubjects(said))) return whole;
  // What is left is a fact taken out of an instruction, such as the list of stores.
  return speaksOfItself(said) ? MIGHT_BE_HONEST : 0;
}
