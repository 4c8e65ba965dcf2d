import { randomBytes } from "node:crypto";
import type { Env, Hono } from "hono";
import { invalidOption } from "../core/errors.js";
import { assertKnownKeys, assertPositive } from "../core/options.js";
import type { Limits } from "./access/doorkeeper.js";
import { Hosts, parseUrl } from "./access/hosts.js";
import type { ChatOptions } from "./chat.js";
import type { Webhook } from "./webhooks.js";

/** Further routes, such as the gateway's, served to keys that may act. */
export type Door = Pick<Hono<Env>, "routes">;

export interface ServerOptions {
  /** Where the handler is mounted in your own app, such as `/guard`. */
  basePath?: string;
  /** An admin key that is never stored. Default BANISTER_TOKEN, or a new random one. False allows only stored keys. */
  token?: string | false;
  /** The host names that it answers to, besides localhost and IP addresses. */
  hosts?: readonly string[];
  /** Where people open the desk, if that is behind a proxy. Webhooks link to it, and its host is allowed. */
  publicUrl?: string;
  limits?: Partial<Limits>;
  webhooks?: readonly Webhook[];
  /** Removes log entries and finished conversations older than this, every hour. Default: keep everything. */
  retentionDays?: number;
  doors?: readonly Door[];
  chat?: ChatOptions;
}

export interface ServerSettings extends Pick<ServerOptions, "retentionDays" | "chat"> {
  basePath: string;
  token: string | undefined;
  hosts: Hosts;
  publicUrl: string | undefined;
  limits: Limits;
  webhooks: readonly Webhook[];
  doors: readonly Door[];
}

const OPTION_KEYS: readonly (keyof ServerOptions)[] = [
  "basePath",
  "token",
  "hosts",
  "publicUrl",
  "limits",
  "webhooks",
  "retentionDays",
  "doors",
  "chat",
];
const DEFAULT_LIMITS: Limits = { bodyBytes: 32 * 2 ** 20, requestsPerSecond: 10_000 };
const TOKEN = /^[\x21-\x7e]{20,}$/;

export function resolveServerOptions(options: ServerOptions): ServerSettings {
  assertKnownKeys("`createServer`", options, OPTION_KEYS);
  const { basePath = "", hosts = [], webhooks = [], doors = [], limits = {}, retentionDays, chat } = options;
  const { token = process.env.BANISTER_TOKEN || randomBytes(24).toString("hex") } = options;
  assertKnownKeys("`limits`", limits, Object.keys(DEFAULT_LIMITS));
  const { bodyBytes = DEFAULT_LIMITS.bodyBytes, requestsPerSecond = DEFAULT_LIMITS.requestsPerSecond } = limits;
  assertPositive("`limits.bodyBytes`", bodyBytes);
  assertPositive("`limits.requestsPerSecond`", requestsPerSecond);
  assertPositive("`retentionDays`", retentionDays);
  if (![hosts, webhooks, doors].every(Array.isArray))
    throw invalidOption("`hosts`, `webhooks` and `doors` must be lists.", "Put each in brackets.");
  if (!/^(\/[\w.~-]+)*\/?$/.test(basePath))
    throw invalidOption("`basePath` is not a plain path.", "Give one such as /guard.");
  if (token !== false && !TOKEN.test(token)) {
    throw invalidOption(
      "The token (`token` or BANISTER_TOKEN) must be at least 20 ASCII characters, with no spaces.",
      "Make one with `openssl rand -hex 24`, or leave it out.",
    );
  }
  const publicUrl = options.publicUrl === undefined ? undefined : parsePublicUrl(options.publicUrl);
  return {
    basePath: basePath.replace(/\/$/, ""),
    token: token || undefined,
    hosts: new Hosts(hosts, publicUrl),
    publicUrl: publicUrl && `${publicUrl.origin}${publicUrl.pathname.replace(/\/?$/, "/")}`,
    limits: { bodyBytes, requestsPerSecond },
    webhooks,
    retentionDays,
    doors,
    chat,
  };
}

function parsePublicUrl(text: string): URL {
  const url = parseUrl(text);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw invalidOption("The public URL is not an http or https address.", "Give one such as https://desk.example.com.");
}
