import type { Problem } from "../../../src/core/schema.js";

/** The half of the sign-in that is not in the cookie. Desks under different paths each have their own. */
const PROOF = `banister proof ${location.pathname}`;

/** The server refused, or could not be reached (status 0). */
export class ApiError extends Error {
  readonly status: number;
  readonly problems: Problem[];

  constructor(status: number, message: string, problems: Problem[] = []) {
    super(message);
    this.status = status;
    this.problems = problems;
  }
}

async function send(method: string, path: string, body?: object, more: Record<string, string> = {}): Promise<Response> {
  const proof = !("x-banister-key" in more) && { "x-banister-proof": localStorage.getItem(PROOF) ?? "" };
  const headers = { ...proof, ...more, "content-type": "application/json" };
  const response = await fetch(`v1/${path}`, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new ApiError(0, "The server did not answer. Check your connection.");
  });
  if (response.ok || response.status === 304) return response;
  const answer = await response.json().catch(() => ({}));
  const message = answer.error?.message ?? answer.reason ?? `The server answered ${response.status}.`;
  throw new ApiError(response.status, message, answer.problems);
}

export async function call<T>(method: "POST" | "DELETE", path: string, body?: object): Promise<T> {
  return (await send(method, path, body)).json();
}

/** Empty filters are left out. */
export async function get<T>(
  path: string,
  query: Record<string, string | number | boolean | undefined> = {},
): Promise<T> {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return (await send("GET", `${path}?${search}`)).json();
}

/** An answer with the `ETag` that it came with. */
export interface Tagged<T> {
  value: T;
  tag: string;
}

/** Gives `known` back if the server has nothing newer. */
export async function getChanged<T>(path: string, known: Tagged<T> | undefined): Promise<Tagged<T>> {
  const response = await send("GET", path, undefined, known && { "if-none-match": known.tag });
  if (known && response.status === 304) return known;
  return { value: await response.json(), tag: response.headers.get("etag") ?? "" };
}

export async function download(path: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await send("GET", path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** The key is sent once and kept nowhere. */
export async function signIn(key: string): Promise<void> {
  // Pasting often brings spaces or invisible characters along, and no key has any.
  const credential = { "x-banister-key": key.replace(/[^!-~]/g, "") };
  const { proof } = await (await send("POST", "session", undefined, credential)).json();
  localStorage.setItem(PROOF, proof);
}

export function hasSignedIn(): boolean {
  return localStorage.getItem(PROOF) !== null;
}

export function forgetSignIn(): void {
  localStorage.removeItem(PROOF);
}
