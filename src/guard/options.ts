import { type GatedTool, registerTools } from "../actions/registry.js";
import type { Tools } from "../actions/tool.js";
import { assertPrices, type Budgets, type Limit, type Prices, resolveLimits } from "../budgets/limits.js";
import type { CheckLike } from "../core/check.js";
import { toChecks } from "../core/define-check.js";
import { invalidOption, messageOf } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { assertKnownKeys, assertOneOf, assertPositive } from "../core/options.js";
import { DEFAULT_REPLIES, DEFAULT_ROUTES, type Replies } from "../core/replies.js";
import { Screen } from "../core/screen.js";
import type { Stage } from "../core/verdict.js";
import { resolveLocation } from "../store/location.js";
import { defaultChecks } from "./default-checks.js";

export interface GuardOptions<T extends Tools = Tools> {
  /** A file path, a postgres:// URL, or ":memory:". Default `.banister/banister.db`. */
  store?: string;
  /** Encrypts masked values and signs the log. Default BANISTER_KEY; without that, SQLite generates a key file. */
  key?: string;
  /** Left out, each stage gets `defaultChecks(stage)`. */
  input?: readonly CheckLike[];
  document?: readonly CheckLike[];
  output?: readonly CheckLike[];
  /** The allow-list: any other tool is blocked. */
  tools?: T;
  budgets?: Budgets;
  prices?: Prices;
  /** Values, or patterns with `*`, that are always fit to send to, such as `*@example.com`. */
  trustedDestinations?: readonly string[];
  /** Kinds of other people's data that a reply may show, such as `email`. Never cards or secrets. */
  reveal?: readonly string[];
  replies?: Partial<Replies>;
  /** What to tell the user, by route name. */
  routes?: Record<string, string>;
  /** When a ticket becomes overdue. It stays held. Default 15 minutes. */
  reviewTimeoutMs?: number;
  /** Text checks record their findings without acting, and every log entry says so. Masks and the gate still apply. */
  observe?: boolean;
  /** False stops the background timer, leaving its work to `guard.sweep()` or to another process. */
  worker?: boolean;
  /** Hears of failures in background work. Default: a process warning. */
  onError?(error: unknown): void;
}

/** The options, validated and with their defaults. */
export interface Settings {
  location: string;
  key: string | undefined;
  screens: Record<Stage, Screen>;
  tools: Map<string, GatedTool>;
  limits: Limit[];
  prices: Prices;
  trustedDestinations: readonly string[];
  reveal: readonly string[];
  replies: Replies;
  reviewTimeoutMs: number;
  observe: boolean;
  worker: boolean;
  onError(error: unknown): void;
}

const OPTION_KEYS: readonly (keyof GuardOptions)[] = [
  "store",
  "key",
  "input",
  "document",
  "output",
  "tools",
  "budgets",
  "prices",
  "trustedDestinations",
  "reveal",
  "replies",
  "routes",
  "reviewTimeoutMs",
  "observe",
  "worker",
  "onError",
];

export function resolveOptions(options: GuardOptions): Settings {
  assertKnownKeys("`createGuard`", options, OPTION_KEYS);
  const { key, prices = {}, trustedDestinations = [], reveal = [], observe = false, worker = true } = options;
  assertKnownKeys("`replies`", options.replies ?? {}, Object.keys(DEFAULT_REPLIES));
  assertPrices(prices);
  assertPositive("`reviewTimeoutMs`", options.reviewTimeoutMs);
  assertOneOf("`observe`", observe, [true, false]);
  assertOneOf("`worker`", worker, [true, false]);
  if (key !== undefined && typeof key !== "string")
    throw invalidOption("`key` must be a string.", "Pass the secret as text.");
  const replies = { ...DEFAULT_REPLIES, ...options.replies };
  const routes = { ...DEFAULT_ROUTES, ...options.routes };
  assertStrings(
    "`trustedDestinations` must be a list of strings.",
    Array.isArray(trustedDestinations) && trustedDestinations,
  );
  assertStrings("`reveal` must be a list of kinds.", Array.isArray(reveal) && reveal);
  assertStrings(
    "`replies` and `routes` must give a string for each name.",
    isRecord(options.routes ?? {}) && [replies, routes].flatMap(Object.values),
  );

  const limits = resolveLimits(options.budgets);
  const screen = (stage: Stage): Screen =>
    new Screen(toChecks(`\`${stage}\``, options[stage] ?? defaultChecks(stage)), { observe, replies, routes });
  return {
    location: resolveLocation(options.store),
    key,
    screens: { input: screen("input"), document: screen("document"), output: screen("output") },
    tools: registerTools(options.tools ?? {}, {
      hasMoneyBudget: limits.some(({ meter }) => meter === "money"),
      observe,
    }),
    limits,
    prices,
    trustedDestinations,
    reveal,
    replies,
    reviewTimeoutMs: options.reviewTimeoutMs ?? 15 * 60_000,
    observe,
    worker,
    onError: options.onError ?? warnOnce(),
  };
}

function assertStrings(problem: string, values: unknown[] | false): void {
  if (!values || values.some((value) => typeof value !== "string"))
    throw invalidOption(problem, "Correct it, or leave it out.");
}

/** A store that is down fails every tick in the same way. */
function warnOnce(): (error: unknown) => void {
  let last: string | undefined;
  return (error) => {
    const message = messageOf(error);
    if (message !== last) process.emitWarning(message, "BanisterWarning");
    last = message;
  };
}
