/** Stable error codes. Wording may change; these do not. */
export type ErrorCode =
  | "INVALID_OPTION"
  | "INVALID_INPUT"
  | "INVALID_POLICY"
  | "LIMIT_EXCEEDED"
  | "MISSING_DEPENDENCY"
  | "WRONG_USER"
  | "NOT_FOUND"
  | "BUDGET_EXCEEDED"
  | "CONVERSATION_PAUSED"
  | "CHECK_FAILED"
  | "JUDGE_FAILED"
  | "MODEL_FAILED"
  | "TIMEOUT"
  | "KEY_MISSING"
  | "WRONG_KEY"
  | "STORE_UNAVAILABLE"
  | "STORE_TOO_NEW"
  | "GUARD_CLOSED";

interface ErrorDetails extends ErrorOptions {
  problem: string;
  nextStep: string;
}

/** A failure the caller can act on. Branch on `code`, never on `message`. */
export class GuardError extends Error {
  override readonly name: string = "GuardError";
  readonly code: ErrorCode;
  readonly problem: string;
  readonly nextStep: string;

  constructor(code: ErrorCode, { problem, nextStep, ...options }: ErrorDetails) {
    super(`${problem} ${nextStep}`, options);
    this.code = code;
    this.problem = problem;
    this.nextStep = nextStep;
  }
}

/** A set-up mistake. */
export function invalidOption(problem: string, nextStep: string): GuardError {
  return new GuardError("INVALID_OPTION", { problem, nextStep });
}

/** The message of anything that can be thrown. */
export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === "string" ? message : String(error);
}
