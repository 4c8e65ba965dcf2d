import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { type ErrorCode, GuardError } from "../core/errors.js";
import type { Problem } from "../core/schema.js";
import { HandoverError } from "../guard/handover-error.js";

/** The codes that only HTTP has. */
type HttpCode = "UNAUTHENTICATED" | "FORBIDDEN" | "RATE_LIMITED" | "INTERNAL";

const STATUSES: Partial<Record<ErrorCode | HttpCode, ContentfulStatusCode>> = {
  INVALID_INPUT: 400,
  INVALID_OPTION: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  WRONG_USER: 403,
  NOT_FOUND: 404,
  // Not 429: clients retry that, and these last until a person acts or the day ends.
  BUDGET_EXCEEDED: 409,
  CONVERSATION_PAUSED: 409,
  LIMIT_EXCEEDED: 413,
  RATE_LIMITED: 429,
  STORE_UNAVAILABLE: 503,
  GUARD_CLOSED: 503,
};

/** A request that the server will not serve. */
export class Refusal extends Error {
  readonly code: ErrorCode | HttpCode;
  readonly problems: Problem[] | undefined;

  constructor(code: ErrorCode | HttpCode, message: string, problems?: Problem[]) {
    super(message);
    this.code = code;
    this.problems = problems;
  }
}

/** The answer for anything thrown. The cause of a server fault goes to `onError`, never to the caller. */
export function errorResponse(error: unknown, c: Context, onError: (error: unknown) => void): Response {
  const known = error instanceof Refusal || error instanceof GuardError ? error : undefined;
  const code = known?.code ?? "INTERNAL";
  const status = STATUSES[code] ?? 500;
  if (status >= 500) onError(error);
  if (status === 401) c.header("www-authenticate", "Bearer");
  if (status === 429) c.header("retry-after", "1");
  const fault =
    status === 503 ? "The store is unavailable. Try again shortly." : "The server failed. Its log says why.";
  const details =
    error instanceof HandoverError
      ? { ticket: error.ticket, reply: error.reply, limit: error.limit }
      : error instanceof Refusal && { problems: error.problems };
  const message = known && status < 500 ? known.message : fault;
  // `type` is the field that the OpenAI and Anthropic clients read.
  return c.json({ error: { type: code.toLowerCase(), code, message, ...details } }, status);
}
