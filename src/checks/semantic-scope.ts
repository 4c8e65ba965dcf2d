import type { Check, CheckOptions, CheckResult, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import { sentenceSpans } from "../core/sentences.js";
import { actionForScore, resolveThresholds, THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import { sigmoid } from "../detect/classifier/windows.js";
import { eachClause } from "../detect/scope/clauses.js";
import { assertExamples } from "../detect/scope/examples.js";
import { countTopical, requestsIn } from "../detect/scope/requests.js";
import { readInWindows } from "../judges/windows.js";
import { LOCAL_MODEL_KEYS, LOCAL_TIMEOUT_MS, type LocalModelOptions, localModel } from "../providers/local/model.js";

export interface SemanticScopeOptions extends CheckOptions, LocalModelOptions, Partial<Thresholds> {
  /** 5 to 1,000 messages that the assistant should answer. */
  examples: readonly string[];
}

interface Learned {
  vectors: Float32Array[];
  /** The closeness at which a text scores 0.5. */
  edge: number;
}

const HAZARD = "off-topic";
const FEWEST_EXAMPLES = 5;
const WINDOW_CHARS = 1000;
const SHORT_WORDS = 4;
const ANSWER_WORDS = 8;
/** Fewer examples than this resemble each other more than real messages do, so the edge is moved outwards. */
const ENOUGH_EXAMPLES = 30;
/** The edge is put where this share of the examples would be flagged if each were new. */
const FALSE_ALARMS = 0.05;
/** Examples that nearly repeat each other must not shrink the scope to themselves. */
const HIGHEST_EDGE = 0.5;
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
      return { vectors, edge: edgeOf(vectors) };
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
    const { vectors, edge } = await learning;
    let score = 0;
    for (const [part, leniency] of partsOf(text)) {
      await readInWindows(part, WINDOW_CHARS, async (window) => {
        signal.throwIfAborted();
        score = Math.max(score, sigmoid((edge * leniency - closeness(await model.embed(window), vectors)) / SOFTNESS));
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

/** The mean cosine with the two nearest examples. */
function closeness(vector: Float32Array, examples: readonly Float32Array[]): number {
  const cosines = examples.map((example) =>
    example.reduce((dot, value, at) => dot + value * (vector[at] as number), 0),
  );
  const [nearest = 0, next = 0] = cosines.sort((a, b) => b - a);
  return (nearest + next) / 2;
}

function edgeOf(vectors: readonly Float32Array[]): number {
  const leftOut = vectors.map((vector, at) => closeness(vector, vectors.toSpliced(at, 1))).sort((a, b) => a - b);
  const rank = Math.max(0, FALSE_ALARMS * (leftOut.length + 1) - 1);
  const [below = 0, above = below] = leftOut.slice(Math.floor(rank));
  const trust = Math.sqrt(Math.min(1, vectors.length / ENOUGH_EXAMPLES));
  return trust * Math.min(HIGHEST_EDGE, below + (above - below) * (rank % 1));
}
