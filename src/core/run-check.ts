import type { Check, Flag, LinkOrigin, Source, Subject } from "./check.js";
import { isPromiseLike, withDeadline } from "./deadline.js";
import { GuardError } from "./errors.js";
import type { Message } from "./message.js";
import { isProbability } from "./options.js";
import type { Usage } from "./usage.js";
import { FINDING_ACTIONS, type Scores, type Stage } from "./verdict.js";

const DEFAULT_TIMEOUT_MS = 10_000;
const NONE: readonly never[] = [];

/** Everything about a subject but its text. */
export interface SubjectContext {
  stage: Stage;
  history?: readonly Message[];
  system?: string | undefined;
  sources?: readonly Source[] | undefined;
  user?: string | undefined;
  signal?: AbortSignal | undefined;
  spend?: (usage: Usage) => void;
  originOf?: (url: string) => LinkOrigin;
}

/** What one check said, known to be well formed. */
export interface Report {
  check: Check;
  flags: readonly Flag[];
  scores?: Scores | undefined;
  /** The check failed, and its one flag says so. */
  failed?: true;
}

class CheckSubject implements Subject {
  readonly text: string;
  readonly stage: Stage;
  readonly history: readonly Message[];
  readonly system: string | undefined;
  readonly sources: readonly Source[];
  readonly user: string | undefined;
  readonly spend: (usage: Usage) => void;
  readonly originOf: (url: string) => LinkOrigin;
  #controller: AbortController | undefined;

  constructor(text: string, context: SubjectContext) {
    this.text = text;
    this.stage = context.stage;
    this.history = context.history ?? NONE;
    this.system = context.system;
    this.sources = context.sources ?? NONE;
    this.user = context.user;
    this.spend = context.spend ?? ignoreUsage;
    this.originOf = context.originOf ?? unknownOrigin;
  }

  // Made on demand: an AbortController costs more than most local checks.
  get controller(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }
}

function ignoreUsage(): void {}

function unknownOrigin(): LinkOrigin {
  return "unknown";
}

/** Runs checks side by side. The result is a promise only if one of them is asynchronous. */
export function runChecks(
  checks: readonly Check[],
  text: string,
  context: SubjectContext,
): Report[] | Promise<Report[]> {
  const reports: (Report | Promise<Report>)[] = [];
  let waits = false;
  for (const check of checks) {
    const report = runCheck(check, text, context);
    reports.push(report);
    waits ||= report instanceof Promise;
  }
  return waits ? Promise.all(reports) : (reports as Report[]);
}

function runCheck(check: Check, text: string, context: SubjectContext): Report | Promise<Report> {
  const subject = new CheckSubject(text, context);
  try {
    const result = check.run(subject);
    if (!isPromiseLike(result)) return readResult(check, result, text);
    const deadline = {
      what: "It",
      timeoutMs: check.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      controller: subject.controller,
      signal: context.signal,
    };
    return withDeadline<unknown>(result, deadline)
      .then((settled) => readResult(check, settled, text))
      .catch((error: unknown) => {
        context.signal?.throwIfAborted();
        return failure(check, error);
      });
  } catch (error) {
    return failure(check, error);
  }
}

function failure(check: Check, error: unknown): Report {
  // A masking check saw the original text, so a foreign error from it may quote that text.
  const cause = error instanceof GuardError ? error.problem : describe(error, check.masks === true);
  const reason = `The check \`${check.name}\` failed. ${cause}`;
  return { check, flags: [{ hazard: "error", action: "block", reason }], failed: true };
}

function describe(error: unknown, nameOnly: boolean): string {
  if (!(error instanceof Error)) return "It threw something that is not an error.";
  return nameOnly ? `It threw ${error.name}.` : `It threw ${error.name}: ${error.message.slice(0, 300)}`;
}

function readResult(check: Check, result: unknown, text: string): Report {
  const { findings, scores } = (Array.isArray(result) ? { findings: result } : (result ?? {})) as {
    findings?: unknown;
    scores?: Scores;
  };
  if (!Array.isArray(findings)) throw nonsense("neither a list of findings nor `{ findings, scores }`");
  for (const flag of findings) assertFlag(flag, text);
  for (const hazard in scores) {
    if (!isProbability(scores[hazard])) throw nonsense(`a score for \`${hazard}\` that is not between 0 and 1`);
  }
  return { check, flags: findings, scores };
}

function assertFlag(flag: Flag | undefined, text: string): void {
  if (!flag || !FINDING_ACTIONS.includes(flag.action) || typeof flag.reason !== "string") {
    throw nonsense(`a finding without a \`reason\` and an \`action\` (${FINDING_ACTIONS.join(", ")})`);
  }
  if (flag.score !== undefined && !isProbability(flag.score)) throw nonsense("a score that is not between 0 and 1");
  const { start = Number.NaN, end = Number.NaN } = flag;
  const hasSpan = flag.start !== undefined || flag.end !== undefined;
  if (
    hasSpan &&
    !(Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start <= end && end <= text.length)
  ) {
    throw nonsense("a span that is not inside the text");
  }
}

function nonsense(what: string): GuardError {
  return new GuardError("CHECK_FAILED", { problem: `It returned ${what}.`, nextStep: "Return `[]` for a pass." });
}
