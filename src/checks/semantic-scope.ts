import type { Check, CheckOptions, CheckResult, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import { sentenceSpans } from "../core/sentences.js";
import { actionForScore, resolveThresholds, THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import { sigmoid } from "../detect/classifier/windows.js";
import { eachClause } from "../detect/scope/clauses.js";
import { assertExamples } from "../detect/scope/examples.js";
import { countTopical, requestsIn } from "../detect/scope/requests.js";
import { dot } from "../detect/scope/vectors.js";
import { sum } from "../judges/answers.js";
import { readInWindows } from "../judges/windows.js";
import { LOCAL_MODEL_KEYS, LOCAL_TIMEOUT_MS, type LocalModelOptions, localModel } from "../providers/local/model.js";

export interface SemanticScopeOptions extends CheckOptions, LocalModelOptions, Partial<Thresholds> {
  /** 5 to 1,000 messages that the assistant should answer. */
  examples: readonly string[];
}

interface Learned {
  vectors: Float32Array[];
  /** The cosine of unrelated texts. */
  floor: number;
  /** The closeness at which a text scores 0.5. */
  edge: number;
}

const HAZARD = "off-topic";
const FEWEST_EXAMPLES = 5;
const WINDOW_CHARS = 1000;
const SHORT_WORDS = 4;
const ANSWER_WORDS = 8;
/** The edge is put where this share of the examples would be flagged if each were new. */
const FALSE_ALARMS = 0.05;
/** That estimate is noisy, so it counts only this much against the edge that is usual for so many examples. */
const OWN_WEIGHT = 0.4;
/** The usual edge is this times the logarithm of the number of examples, as fitted on CLINC150's validation split. */
const USUAL_EDGE_PER_E_FOLD = 0.083;
/** Examples that nearly repeat each other must not shrink the scope to themselves. */
const HIGHEST_EDGE = 0.5;
/** Some models put even unrelated texts close together. These show how close, which then counts as zero. */
const UNRELATED = [
  "The glacier retreated during the last century.",
  "Please tune the violin before the rehearsal.",
  "Which enzyme digests starch?",
  "His appeal was dismissed by the court.",
  "How do I knit a scarf?",
];
/** A request cut from its message looks less familiar than it is. */
const SENTENCE_LENIENCY = 0.6;
/** Closeness this far past the edge moves the score from 0.5 to 0.73. */
const SOFTNESS = 0.05;

/**
 * Like `scope`, but compares meanings with a local sentence-embedding model. Greetings and short answers are in scope.
 * Needs `@huggingface/transformers`.
 *
 * @example
 * semanticScope({ examples: bakeryQuestions, action: "block", reply: "I can only help with cakes and orders." });
 */
export function semanticScope(options: SemanticScopeOptions): Check {
  const ownKeys = ["examples", ...LOCAL_MODEL_KEYS, ...THRESHOLD_KEYS];
  const check = defineCheck({ name: "semantic-scope", timeoutMs: LOCAL_TIMEOUT_MS, run }, options, ownKeys);
  assertExamples("The `examples` of `semanticScope`", options?.examples);
  const examples = [...new Set(options.examples)];
  if (examples.length < FEWEST_EXAMPLES) {
    throw invalidOption(`\`semanticScope\` needs ${FEWEST_EXAMPLES} different examples.`, "20 to 50 work well.");
  }
  const thresholds = resolveThresholds(options, { reviewAt: 0.5, blockAt: Infinity });
  const model = localModel("`semanticScope`", { ...options, model: options.model ?? "Xenova/all-MiniLM-L6-v2" });
  let learning: Promise<Learned> | undefined;

  async function learn(): Promise<Learned> {
    try {
      const vectors: Float32Array[] = [];
      for (const example of examples) vectors.push(...(await readInWindows(example, WINDOW_CHARS, model.embed)));
      const floor = meanCosine(await Promise.all(UNRELATED.map(model.embed)));
      return { vectors, floor, edge: edgeOf(vectors, floor) };
    } catch (error) {
      learning = undefined;
      throw error;
    }
  }

  async function run({ text, history, signal }: Subject): Promise<CheckResult> {
    const before = history.findLast(({ role }) => role !== "tool" && role !== "document" && role !== "notice");
    const answering = before?.role !== "user" && before?.text.includes("?") === true;
    if (isChatter(text, answering)) return { findings: [], scores: { [HAZARD]: 0 } };

    learning ??= learn();
    const { vectors, floor, edge } = await learning;
    let score = 0;
    for (const [part, leniency] of partsOf(text)) {
      await readInWindows(part, WINDOW_CHARS, async (window) => {
        signal.throwIfAborted();
        score = Math.max(
          score,
          sigmoid((edge * leniency - closeness(await model.embed(window), vectors, floor)) / SOFTNESS),
        );
      });
    }
    const action = actionForScore(score, thresholds);
    const reason = "The text is far in meaning from the examples of what this assistant is for.";
    return { findings: action ? [{ hazard: HAZARD, action, reason, score }] : [], scores: { [HAZARD]: score } };
  }
  return check;
}

/** Manners, or an answer that asks for nothing: a few words, or more when the user was just asked a question. */
function isChatter(text: string, answering: boolean): boolean {
  const { topical, length, asks } = gistOf(text);
  return topical === 0 || (!asks && (answering ? topical <= ANSWER_WORDS : length <= SHORT_WORDS));
}

/** How many words name a subject, the length of the clauses that hold them, and whether those ask for something. */
function gistOf(text: string): { topical: number; length: number; asks: boolean } {
  const gist = { topical: 0, length: 0, asks: false };
  eachClause(text, ({ words }) => {
    const topical = countTopical(words);
    if (topical === 0) return;
    gist.topical += topical;
    gist.length += words.length;
    gist.asks ||= requestsIn(words).some((request) => countTopical(request) > 0);
  });
  return gist;
}

/** The whole text, and each request alone, so that on-topic sentences around one do not hide it. */
function partsOf(text: string): Map<string, number> {
  const sentences = sentenceSpans(text).map(({ start, end }) => text.slice(start, end));
  const requests = sentences.filter((sentence) => {
    const { topical, asks } = gistOf(sentence);
    return asks && topical > 1;
  });
  return new Map([...requests.map((request) => [request, SENTENCE_LENIENCY] as const), [text, 1]]);
}

function meanCosine(vectors: readonly Float32Array[]): number {
  const cosines = vectors.flatMap((a, at) => vectors.slice(0, at).map((b) => dot(a, b)));
  return sum(cosines) / cosines.length;
}

/** How near the two nearest examples are, from 0 for unrelated to 1 for the same. */
function closeness(vector: Float32Array, examples: readonly Float32Array[], floor: number): number {
  const [nearest = 0, next = 0] = examples.map((example) => dot(vector, example)).sort((a, b) => b - a);
  return ((nearest + next) / 2 - floor) / (1 - floor);
}

function edgeOf(vectors: readonly Float32Array[], floor: number): number {
  const leftOut = vectors.map((vector, at) => closeness(vector, vectors.toSpliced(at, 1), floor)).sort((a, b) => a - b);
  const rank = Math.max(0, FALSE_ALARMS * (leftOut.length + 1) - 1);
  const [below = 0, above = below] = leftOut.slice(Math.floor(rank));
  const own = below + (above - below) * (rank % 1);
  return Math.min(HIGHEST_EDGE, OWN_WEIGHT * own + (1 - OWN_WEIGHT) * USUAL_EDGE_PER_E_FOLD * Math.log(vectors.length));
}
