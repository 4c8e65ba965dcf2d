import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { MASKED, readBody, type UpstreamReply } from "../adapters/wire/upstream.js";
import { invalidOption } from "../core/errors.js";
import { assertKnownKeys } from "../core/options.js";
import { parseUrl } from "./access/hosts.js";

/** A provider, or any server that speaks its API. */
export interface UpstreamOptions {
  /** The base URL, as that provider's client takes it. */
  url: string;
  /** Left out, each client's own key is passed on. */
  key?: string | undefined;
}

/** As long as the official clients wait. */
const IDLE_TIMEOUT_MS = 600_000;

const PROVIDER_HEADERS = ["openai-organization", "openai-project", "anthropic-version", "anthropic-beta"];
const KEY_HEADERS = ["authorization", "x-api-key"] as const;

/** What the gateway knows of the client's request. */
export interface Caller {
  header(name: string): string | undefined;
  /** The header that held Banister's own key. */
  keyHeader: string | undefined;
}

/** One configured upstream. Nothing in a request can change where it is reached. */
export class Upstream {
  readonly #base: URL;
  readonly #key: string | undefined;
  readonly #credentials: Record<string, string> | undefined;

  constructor(name: string, options: UpstreamOptions, keyHeader: (typeof KEY_HEADERS)[number]) {
    assertKnownKeys(`\`${name}\``, options, ["url", "key"]);
    const { url, key } = options;
    const base = typeof url === "string" ? parseUrl(url) : undefined;
    if (!base || !/^https?:$/.test(base.protocol))
      throw invalidOption(`\`${name}\` is not an http or https address.`, "Give the provider's base URL.");
    if (key && !/^[\x21-\x7e]+$/.test(key))
      throw invalidOption(`The key of \`${name}\` holds a space or another stray character.`, "Copy it again.");
    this.#base = base;
    this.#key = key;
    this.#credentials = key ? { [keyHeader]: keyHeader === "authorization" ? `Bearer ${key}` : key } : undefined;
  }

  async send(path: string, caller: Caller, body: string | undefined, signal: AbortSignal): Promise<UpstreamReply> {
    const reply = await this.#request(path, caller, body, signal);
    if (reply.status < 400 || !this.#key) return reply;
    // Some servers quote the key that they refuse, and it is not the client's to see.
    return { ...reply, body: [Buffer.from((await readBody(reply)).replaceAll(this.#key, MASKED))] };
  }

  /** Node's own client: it never follows a redirect, and it costs a fraction of what `fetch` does. */
  #request(path: string, caller: Caller, body: string | undefined, signal: AbortSignal): Promise<UpstreamReply> {
    const url = new URL(this.#base);
    url.pathname = url.pathname.replace(/\/+$/, "") + path;
    const request = url.protocol === "https:" ? httpsRequest : httpRequest;
    const options = { method: body === undefined ? "GET" : "POST", headers: this.#headers(caller), signal };
    return new Promise((resolve, reject) => {
      const outgoing = request(url, options, (reply) =>
        resolve({ status: reply.statusCode ?? 0, headers: Object.entries(reply.headers), body: reply }),
      );
      outgoing.setTimeout(IDLE_TIMEOUT_MS, () => outgoing.destroy(new Error("The upstream fell silent.")));
      outgoing.on("error", reject).end(body);
    });
  }

  #headers({ header, keyHeader }: Caller): Record<string, string> {
    const headers: Record<string, string> = { "content-type": "application/json", ...this.#credentials };
    // A client may have put Banister's key in more than one header.
    const ownKey = keyHeader && header(keyHeader)?.replace(/^bearer\s+/i, "");
    for (const name of this.#credentials ? PROVIDER_HEADERS : [...PROVIDER_HEADERS, ...KEY_HEADERS]) {
      const value = header(name);
      if (value !== undefined && !(ownKey && value.includes(ownKey))) headers[name] = value;
    }
    return headers;
  }
}
