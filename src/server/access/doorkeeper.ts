import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { getCookie } from "hono/cookie";
import { Refusal } from "../refusal.js";
import { type ApiKeys, isSameSecret } from "./api-keys.js";
import { type Hosts, hostOf } from "./hosts.js";
import { RateLimit } from "./rate-limit.js";
import { type Identity, PERMISSIONS, type Permission, rolesThatCan, type ServerEnv } from "./roles.js";
import { OWNER_IDENTITY, type SignIn, type SignIns } from "./sign-ins.js";

export interface Limits {
  /** The largest request body. Default 32 MiB, which holds a document of the default length limit. */
  bodyBytes: number;
  /** For each key, in each process. Default 10,000. */
  requestsPerSecond: number;
}

interface DoorkeeperParts {
  token: string | undefined;
  keys: ApiKeys;
  signIns: SignIns;
  hosts: Hosts;
  limits: Limits;
}

export const PROOF_HEADER = "x-banister-proof";
/** Our own header comes first, so that the other two may carry a model provider's key. */
const KEY_HEADERS = ["x-banister-key", "authorization", "x-api-key"];

/** Decides who is asking, and whether they may. It is on the gateway's hot path, so a known key costs no query. */
export class Doorkeeper {
  readonly #parts: DoorkeeperParts;
  readonly #rate: RateLimit;
  readonly #limitUnsized: MiddlewareHandler;

  constructor(parts: DoorkeeperParts) {
    this.#parts = parts;
    this.#rate = new RateLimit(parts.limits.requestsPerSecond);
    this.#limitUnsized = bodyLimit({ maxSize: parts.limits.bodyBytes, onError: () => this.#refuseSize() });
  }

  /** Lets through only those who have `permission`. No body is read before that. */
  require(permission: Permission): MiddlewareHandler<ServerEnv> {
    const { hosts, limits } = this.#parts;
    return async (c, next) => {
      hosts.assertOurs(c);
      const identity = await this.#identify(c);
      if (!identity) {
        throw new Refusal(
          "UNAUTHENTICATED",
          "The key is missing, wrong or revoked. Send one as `Authorization: Bearer KEY`.",
        );
      }
      if (!PERMISSIONS[identity.role].includes(permission)) {
        const needed = rolesThatCan(permission).join(" or ");
        throw new Refusal("FORBIDDEN", `This key's role is ${identity.role}. Use one whose role is ${needed}.`);
      }
      if (!this.#rate.admit(identity.keyId))
        throw new Refusal("RATE_LIMITED", `A key may make ${limits.requestsPerSecond} requests a second. Slow down.`);
      c.set("identity", identity);

      if (c.req.method === "GET") return next();
      // The library's limit builds a whole Request, which a stated length makes needless.
      const length = c.req.header("content-length");
      if (length === undefined || c.req.header("transfer-encoding")) return this.#limitUnsized(c, next);
      return Number(length) <= limits.bodyBytes ? next() : this.#refuseSize();
    };
  }

  #identify(c: Context<ServerEnv>): Identity | undefined | Promise<Identity | undefined> {
    const { token, keys, signIns } = this.#parts;
    // A proxy in front may add an Authorization header of its own to the desk's requests.
    const signIn = signInOf(c);
    if (signIn) return signIns.identify(signIn);
    for (const header of KEY_HEADERS) {
      const value = c.req.header(header);
      if (value === undefined || /^basic /i.test(value)) continue;
      c.set("keyHeader", header);
      const key = value.replace(/^bearer +/i, "");
      return token !== undefined && isSameSecret(token, key) ? OWNER_IDENTITY : keys.identify(key);
    }
    return undefined;
  }

  #refuseSize(): never {
    const { bodyBytes } = this.#parts.limits;
    throw new Refusal("LIMIT_EXCEEDED", `The request body is larger than ${bodyBytes} bytes. Send less at once.`);
  }
}

/** Browsers share cookies between ports, so each port's desk needs a name of its own. */
export function cookieName(c: Context): string {
  return `banister${/:(\d+)$/.exec(hostOf(c))?.[1] ?? ""}`;
}

export function signInOf(c: Context): SignIn | undefined {
  const proof = c.req.header(PROOF_HEADER);
  return proof === undefined ? undefined : { proof, cookie: getCookie(c, cookieName(c)) ?? "" };
}
