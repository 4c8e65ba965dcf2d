import { setMaxListeners } from "node:events";
import { withDeadline } from "../core/deadline.js";
import { GuardError, invalidOption } from "../core/errors.js";
import type { Judge, JudgeCall, JudgeState } from "../core/judge.js";
import { assertPositive } from "../core/options.js";
import { explainFailure, lazily } from "../providers/endpoint.js";
import { type Answers, assertCanAnswer, type Questions, readAnswers } from "./answers.js";
import { combineWindows, halvedAfter, longestPart, SMALLEST_WINDOW, windowStates } from "./windows.js";

/** Options that every judge with a model behind it takes. */
export interface JudgeOptions {
  /** For one request with its retries. Default 20,000, and 60,000 for a model in this process. */
  timeoutMs?: number;
  /** Requests under way at once. Default 8, and 1 for a model in this process. */
  concurrency?: number;
  /** Answers kept, for an hour each. Default 1,000; 0 keeps none. */
  cache?: number;
  /** Longer text is read in overlapping windows. The default suits the model. */
  windowChars?: number;
}

export const JUDGE_OPTION_KEYS = ["timeoutMs", "concurrency", "cache", "windowChars"] as const;

/** What is particular to one kind of judge. */
export interface JudgeBackend extends Omit<Judge, "ask"> {
  /** The parts of the state that it reads besides the text. */
  reads: readonly ("context" | "evidence")[];
  defaults: JudgeOptions & { windowChars: number };
  /** Answers for one window. What it returns is validated. */
  answer(state: JudgeState, questions: Questions, call: Required<JudgeCall>): Promise<unknown>;
}

type Call = Required<JudgeCall>;

const CACHE_MS = 3_600_000;

/** Gives a backend what every judge needs: windows, a cache, a concurrency cap, a deadline and validated answers. */
export function defineJudge(backend: JudgeBackend, options: JudgeOptions = {}): Judge {
  const { name, hazards, needsEvidence, reads } = backend;
  const { timeoutMs, concurrency, cache, windowChars } = resolveOptions(backend, options);
  const plumbing = lazily(async () => {
    const [{ default: pLimit }, { LRUCache }, { hash }] = await Promise.all([
      import("p-limit"),
      import("lru-cache"),
      import("node:crypto"),
    ]);
    const kept = cache > 0 ? new LRUCache<string, Answers>({ max: cache, ttl: CACHE_MS }) : undefined;
    return { inTurn: pLimit(concurrency), kept, hash };
  });

  async function request(state: JudgeState, questions: Questions, call: Call): Promise<Answers> {
    call.signal.throwIfAborted();
    const controller = new AbortController();
    const work = backend.answer(state, questions, { signal: controller.signal, spend: call.spend });
    const deadline = { what: `The judge \`${name}\``, timeoutMs, controller, signal: call.signal };
    return readAnswers(name, questions, await withDeadline(work, deadline));
  }

  async function askWindow(state: JudgeState, questions: Questions, call: Call): Promise<Answers> {
    const { inTurn, kept, hash } = await plumbing();
    // Hashed, so that the cache holds no text.
    const key = hash("sha256", JSON.stringify([state, questions]), "base64");
    const known = kept?.get(key);
    if (known) return structuredClone(known);
    try {
      const answers = await inTurn(request, state, questions, call);
      kept?.set(key, structuredClone(answers));
      return answers;
    } catch (error) {
      return askInHalves(state, questions, call, halvedAfter(error, longestPart(state)));
    }
  }

  /** One at a time: if the model overflows on anything, the requests would otherwise multiply with every halving. */
  async function askInHalves(state: JudgeState, questions: Questions, call: Call, size: number): Promise<Answers> {
    const rows: Answers[][] = [];
    for (const row of windowStates(state, size)) {
      const answers: Answers[] = [];
      for (const part of row) answers.push(await askWindow(part, questions, call));
      rows.push(answers);
    }
    return combineWindows(state, questions, rows);
  }

  async function askWindows(state: JudgeState, questions: Questions, call: Call): Promise<Answers> {
    const rows = windowStates(state, windowChars).map((row) =>
      Promise.all(row.map((part) => askWindow(part, questions, call))),
    );
    return combineWindows(state, questions, await Promise.all(rows));
  }

  return {
    name,
    ...(hazards && { hazards }),
    ...(needsEvidence && { needsEvidence }),
    async ask({ text, role, context, evidence }, questions, call = {}) {
      assertCanAnswer(backend, questions);
      if (Object.keys(questions).length === 0) return {};
      const state = {
        text,
        role,
        context: reads.includes("context") ? context : undefined,
        evidence: reads.includes("evidence") ? evidence : undefined,
      };
      const siblings = new AbortController();
      // Every window under way listens to it, and Node would warn of a leak from the eleventh.
      setMaxListeners(0, siblings.signal);
      const own: Call = { signal: siblings.signal, spend: (usage) => call.spend?.(usage) };
      try {
        call.signal?.throwIfAborted();
        // No deadline of its own: this only lets the caller leave while windows wait their turn.
        const whole = { what: name, timeoutMs: Infinity, controller: siblings, signal: call.signal };
        return await withDeadline(askWindows(state, questions, own), whole);
      } catch (error) {
        // One failed window fails the text, so the rest are not worth paying for.
        siblings.abort(error);
        call.signal?.throwIfAborted();
        throw asJudgeError(name, error);
      }
    },
  };
}

function asJudgeError(name: string, error: unknown): GuardError {
  if (!(error instanceof GuardError)) return new GuardError("JUDGE_FAILED", explainFailure(name, error));
  const { code, problem, nextStep, cause } = error;
  return code === "MODEL_FAILED" ? new GuardError("JUDGE_FAILED", { problem, nextStep, cause }) : error;
}

function resolveOptions({ name, defaults }: JudgeBackend, options: JudgeOptions): Required<JudgeOptions> {
  const whole = (key: keyof JudgeOptions, fallback: number, least: number): number => {
    const value = options[key] ?? defaults[key] ?? fallback;
    if (Number.isSafeInteger(value) && value >= least) return value;
    throw invalidOption(`The \`${key}\` of \`${name}\` must be a whole number, ${least} or more.`, "Or leave it out.");
  };
  assertPositive(`The \`timeoutMs\` of \`${name}\``, options.timeoutMs);
  return {
    timeoutMs: options.timeoutMs ?? defaults.timeoutMs ?? 20_000,
    concurrency: whole("concurrency", 8, 1),
    cache: whole("cache", 1000, 0),
    windowChars: whole("windowChars", defaults.windowChars, SMALLEST_WINDOW),
  };
}
