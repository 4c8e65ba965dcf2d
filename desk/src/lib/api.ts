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

async function send(method: string, path: string, body?: object, key?: string): Promise<Response> {
  const credential: Record<string, string> =
    key === undefined ? { "x-banister-proof": localStorage.getItem(PROOF) ?? "" } : { "x-banister-key": key };
  const headers = { ...credential, "content-type": "application/json" };
  const response = await fetch(`v1/${path}`, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new ApiError(0, "The server did not answer. Check your connection.");
  });
  if (response.ok) return response;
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

export async function download(path: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await send("GET", path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** The key is sent once and kept nowhere. */
export async function signIn(key: string): Promise<void> {
  // Pasting often brings spaces or invisible characters along, and no key has any.
  const { proof } = await (await send("POST", "session", undefined, key.replace(/[^!-~]/g, ""))).json();
  localStorage.setItem(PROOF, proof);
}

export function hasSignedIn(): boolean {
  return localStorage.getItem(PROOF) !== null;
}

export function forgetSignIn(): void {
  localStorage.removeItem(PROOF);
}
