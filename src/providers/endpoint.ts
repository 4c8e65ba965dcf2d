import { GuardError, invalidOption, messageOf } from "../core/errors.js";
import { assertPositive } from "../core/options.js";

/** Where a model is served, and how patiently to call it. */
export interface EndpointOptions {
  /** Left out: the provider's own service. */
  baseURL?: string | undefined;
  /** Left out: the provider's usual environment variable, which is never sent to a `baseURL` of your own. */
  apiKey?: string | undefined;
  /** Further tries after a lost connection, a 429 or a 5xx. Default 2. */
  retries?: number | undefined;
  /** For each try. Default 120,000. */
  timeoutMs?: number | undefined;
}

export const ENDPOINT_KEYS = ["baseURL", "apiKey", "retries", "timeoutMs"] as const;

export interface Endpoint {
  /** Undefined for the provider's own service. */
  baseURL: string | undefined;
  /** Undefined when the server takes no key. */
  apiKey: string | undefined;
  maxRetries: number;
  timeout: number;
}

/** The official clients refuse to start without a key, even for a server that takes none. */
export const NO_KEY = "none";

const MOST_RETRIES = 10;

/** Validates the options and finds the key. A key from the environment goes only to the service it belongs to. */
export function resolveEndpoint(
  owner: string,
  options: EndpointOptions,
  service: { keyVariable: string; origin: string },
): Endpoint {
  const { baseURL, timeoutMs = 120_000 } = options;
  assertURL(owner, baseURL);
  assertPositive(`The \`timeoutMs\` of ${owner}`, timeoutMs);
  const ownService = baseURL === undefined || new URL(baseURL).origin === service.origin;
  const apiKey = usableKey(owner, options.apiKey || (ownService && process.env[service.keyVariable]));
  if (ownService && !apiKey) {
    throw new GuardError("KEY_MISSING", {
      problem: `There is no API key for ${owner}.`,
      nextStep: `Set ${service.keyVariable}, or give the URL of a server that needs none.`,
    });
  }
  return { baseURL, apiKey, maxRetries: resolveRetries(owner, options.retries), timeout: Math.ceil(timeoutMs) };
}

/** A key as it goes in a header. `fetch` would quote a broken one in its error, which is logged. */
export function usableKey(owner: string, given: string | false | undefined): string | undefined {
  const key = String(given || "").trim();
  if (/^[ -~]*$/.test(key)) return key || undefined;
  throw invalidOption(`The API key of ${owner} holds a line break or a character outside ASCII.`, "Copy it again.");
}

function resolveRetries(owner: string, retries = 2): number {
  if (Number.isInteger(retries) && retries >= 0 && retries <= MOST_RETRIES) return retries;
  throw invalidOption(`The \`retries\` of ${owner} must be a whole number from 0 to ${MOST_RETRIES}.`, "Try 2.");
}

/** Passes when `url` is left out or an HTTP address. The error does not repeat it: it may hold a password. */
export function assertURL(owner: string, url: unknown): void {
  if (url === undefined) return;
  if (!(typeof url === "string" && /^https?:\/\//i.test(url) && URL.canParse(url))) {
    throw invalidOption(`The URL of ${owner} must start with http:// or https://.`, "Try `http://localhost:8080/v1`.");
  }
  // `fetch` refuses such an address, and quotes it.
  const { username, password } = new URL(url);
  if (username || password) throw invalidOption(`The URL of ${owner} holds a user or password.`, "Give a key instead.");
}

export function assertModelName(owner: string, model: unknown): asserts model is string {
  if (typeof model !== "string" || model.trim() === "") {
    throw invalidOption(`The \`model\` of ${owner} is missing.`, "Give the name that its server knows it by.");
  }
}

/** The HTTP status in an error from any of the clients. */
export function statusOf(error: unknown): number | undefined {
  const { status, status_code } = (error ?? {}) as { status?: unknown; status_code?: unknown };
  return [status, status_code].find((value) => typeof value === "number");
}

/** What went wrong with a request, and what to try. */
export function explainFailure(name: string, error: unknown): { problem: string; nextStep: string; cause: unknown } {
  const status = statusOf(error);
  const detail = messageOf(error)
    .replace(/^\d{3} /, "")
    .replace(/\p{Cc}+/gu, " ")
    .slice(0, 300)
    .replace(/[.\s]+$/, "");
  const problem = `\`${name}\` ${status === undefined ? "gave no usable answer" : `answered ${status}`}: ${detail}.`;
  return { problem, nextStep: nextStepFor(status), cause: error };
}

function nextStepFor(status: number | undefined): string {
  if (status === undefined) return "Check that its server is running at that URL.";
  if (status === 401 || status === 403) return "Check the API key.";
  if (status === 404) return "Check the model's name and the URL.";
  return status === 429 || status >= 500 ? "Try again later." : "Check the model's options and limits.";
}

/** Runs one request to a model. Any failure but the caller's own cancellation becomes `MODEL_FAILED`. */
export async function requestModel<T>(
  name: string,
  signal: AbortSignal | undefined,
  send: () => Promise<T>,
): Promise<T> {
  try {
    return await send();
  } catch (error) {
    signal?.throwIfAborted();
    throw new GuardError("MODEL_FAILED", explainFailure(name, error));
  }
}

/** Calls `make` on first use and keeps what it gave. */
export function lazily<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
