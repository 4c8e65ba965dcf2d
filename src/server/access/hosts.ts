import { isIP } from "node:net";
import type { Context } from "hono";
import { LRUCache } from "lru-cache";
import { invalidOption } from "../../core/errors.js";
import { Refusal } from "../refusal.js";

/** The names by which this server may be reached. */
export class Hosts {
  readonly #names: Set<string>;
  readonly #allowed = new LRUCache<string, boolean>({ max: 100, memoMethod: (host) => this.#allows(host) });
  readonly #publicOrigin: string | undefined;

  constructor(names: readonly string[], publicUrl: URL | undefined) {
    this.#publicOrigin = publicUrl?.origin;
    this.#names = new Set(["localhost", ...names.map(parseName), ...(publicUrl ? [publicUrl.hostname] : [])]);
  }

  /** Refuses DNS rebinding, in which a stranger's name points here, and any request that another site's page made. */
  assertOurs(c: Context): void {
    const host = hostOf(c);
    if (!this.#allowed.memo(host)) {
      throw new Refusal(
        "FORBIDDEN",
        "This server does not answer to that host name. Add it with `--allow-host`, or with the `hosts` option.",
      );
    }
    const origin = c.req.header("origin");
    if (origin === undefined || origin === this.#publicOrigin || parseUrl(origin)?.host === host.toLowerCase()) return;
    throw new Refusal(
      "FORBIDDEN",
      "Pages of other sites may not call this server. Behind a proxy, give its address as `--public-url` or `publicUrl`.",
    );
  }

  /** An address cannot be rebound; only a name can. */
  #allows(host: string): boolean {
    const name = parseUrl(`http://${host}`)?.hostname;
    return name !== undefined && (this.#names.has(name) || isIP(name.replace(/^\[|\]$/g, "")) !== 0);
  }
}

export function hostOf(c: Context): string {
  return c.req.header("host") ?? new URL(c.req.url).host;
}

export function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

function parseName(name: string): string {
  const hostname = /[/*]/.test(name) ? undefined : parseUrl(`http://${name}`)?.hostname;
  if (hostname) return hostname;
  throw invalidOption(`${JSON.stringify(name)} is not a host name.`, "Give a name such as desk.example.com.");
}
