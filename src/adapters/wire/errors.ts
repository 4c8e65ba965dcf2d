import type { z } from "zod";
import { type ErrorCode, GuardError } from "../../core/errors.js";
import { isRecord, type JsonObject } from "../../core/json.js";

/** A failure as the client will see it. */
export interface WireError {
  status: number;
  code: ErrorCode | "INTERNAL";
  message: string;
  details?: JsonObject;
}

/** A refused request, with the `details` by which a client knows to ask another way. */
export class DetailedRefusal extends GuardError {
  readonly details: JsonObject;

  constructor(problem: string, nextStep: string, details: JsonObject) {
    super("INVALID_INPUT", { problem, nextStep });
    this.details = details;
  }
}

const STATUS: Partial<Record<ErrorCode, number>> = {
  INVALID_INPUT: 400,
  WRONG_USER: 403,
  NOT_FOUND: 404,
  LIMIT_EXCEEDED: 413,
  MODEL_FAILED: 502,
  CHECK_FAILED: 503,
  GUARD_CLOSED: 503,
  TIMEOUT: 504,
};

const TYPES: Record<number, string> = {
  400: "invalid_request_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
};

export function toWireError(error: unknown): WireError {
  // Its own message says where the store is.
  if (error instanceof GuardError && error.code === "STORE_UNAVAILABLE")
    return { status: 503, code: error.code, message: "Banister's store is unavailable. Try again shortly." };
  if (error instanceof GuardError) {
    const details = error instanceof DetailedRefusal && { details: error.details };
    return { status: STATUS[error.code] ?? 500, code: error.code, message: error.message, ...details };
  }
  // Anything else may quote the text that it failed on.
  return { status: 500, code: "INTERNAL", message: "Banister failed, and nothing went on unchecked. See its log." };
}

/** The `error` object that OpenAI's and Anthropic's clients both read. */
export function errorObject({ status, ...rest }: WireError): JsonObject {
  return { type: TYPES[status] ?? "api_error", ...rest, param: null };
}

export function badRequest(problem: string, nextStep: string): GuardError {
  return new GuardError("INVALID_INPUT", { problem, nextStep });
}

export function badReply(problem: string, cause?: unknown): GuardError {
  return new GuardError("MODEL_FAILED", { problem, nextStep: "Check the upstream, then try again.", cause });
}

/** The upstream's own word that it failed, under a status of 200. */
export function upstreamFailed(message: string | null | undefined): GuardError {
  return badReply(message ? `The upstream failed: "${message}".` : "The upstream failed, and gave no reason.");
}

export function parseRequest<T>(schema: z.ZodType<T>, body: JsonObject): T {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  throw badRequest(
    `Banister cannot inspect ${describe(error.issues, body)}.`,
    "Send text, function tools and their results, with the whole history in the request.",
  );
}

/** `body` may be JSON text. */
export function parseReply<T>(schema: z.ZodType<T>, body: unknown): T {
  let value = body;
  try {
    if (typeof body === "string") value = JSON.parse(body);
  } catch {
    throw badReply("The upstream's reply is not JSON.");
  }
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw badReply(`Banister cannot inspect the upstream's reply at ${describe(error.issues, value)}.`);
}

type Issue = Pick<z.core.$ZodIssue, "path" | "message">;

/** Names the place, and the kind of block that is there, but never any text. */
function describe(issues: readonly z.core.$ZodIssue[], body: unknown): string {
  const { path, message } = deepest(issues);
  const found = path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], body);
  const key = path.at(-1);
  const isKind = (key === "type" || key === "role") && typeof found === "string" && /^[a-z][a-z_\d]{0,50}$/.test(found);
  const place = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
  return `\`${place.slice(1) || (isRecord(body) ? "the body" : "its top")}\`: ${isKind ? `\`${found}\` is not supported` : message}`;
}

/** Of a union's failures, the one that got furthest is what the sender meant. */
function deepest(issues: readonly z.core.$ZodIssue[]): Issue {
  const issue = issues[0] as z.core.$ZodIssue;
  const branches = issue.code === "invalid_union" ? issue.errors.map(deepest) : [];
  const [best] = branches.toSorted((a, b) => b.path.length - a.path.length);
  return best ? { path: [...issue.path, ...best.path], message: best.message } : issue;
}
