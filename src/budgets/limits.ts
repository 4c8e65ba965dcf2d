import { invalidOption } from "../core/errors.js";
import { assertKnownKeys, assertPositive } from "../core/options.js";

export const SCOPES = ["task", "conversation", "user", "day"] as const;
export const METERS = ["turns", "toolCalls", "repeats", "failures", "tokens", "seconds", "cost", "money"] as const;

/** `task` is the work on one user message; `user` is per user and day; days are UTC. */
export type Scope = (typeof SCOPES)[number];
export type Meter = (typeof METERS)[number];
export type Budgets = { [S in Scope]?: { [M in Meter]?: number } };

export interface Limit {
  scope: Scope;
  meter: Meter;
  amount: number;
}

const LOOP_CAPS = { turns: 10, toolCalls: 15, repeats: 3 };
const FAILURES_IN_A_ROW = 3;

/** The limits in force: those given, over the defaults that cap loops and runs of failures. */
export function resolveLimits(budgets: Budgets = {}): Limit[] {
  assertKnownKeys("`budgets`", budgets, SCOPES);
  const limits: Limit[] = [];
  for (const scope of SCOPES) {
    const given = budgets[scope] ?? {};
    assertKnownKeys(`\`budgets.${scope}\``, given, METERS);
    for (const meter of METERS) {
      assertPositive(`\`budgets.${scope}.${meter}\``, given[meter]);
      const amount =
        given[meter] ?? (scope === "task" ? (LOOP_CAPS as Partial<Record<Meter, number>>)[meter] : undefined);
      if (amount !== undefined) limits.push({ scope, meter, amount });
    }
  }
  if (!limits.some(({ meter }) => meter === "failures")) {
    limits.push({ scope: "conversation", meter: "failures", amount: FAILURES_IN_A_ROW });
  }
  return limits;
}

const UNITS: Record<Meter, string> = {
  turns: "model turns",
  toolCalls: "tool calls",
  repeats: "identical calls",
  failures: "failures",
  tokens: "tokens",
  seconds: "seconds",
  cost: "in model cost",
  money: "in money paid out",
};

const PERIODS: Record<Scope, string> = {
  task: "per task",
  conversation: "per conversation",
  user: "per user and day",
  day: "per day",
};

export function describeLimit({ scope, meter, amount }: Limit): string {
  return `The limit of ${amount} ${UNITS[meter]} ${PERIODS[scope]} (budgets.${scope}.${meter}) stops this.`;
}

/** Per million tokens, in the application's own unit. */
export interface Price {
  input: number;
  output: number;
}

/** By model name. A name also prices its dated versions, and `*` prices every other model. */
export type Prices = Record<string, Price>;

export function assertPrices(prices: Prices): void {
  for (const [model, price] of Object.entries(prices)) {
    assertKnownKeys(`The price of ${model}`, price, ["input", "output"]);
    if (![price.input, price.output].every((amount) => Number.isFinite(amount) && amount >= 0)) {
      throw invalidOption(
        `The price of ${model} needs \`input\` and \`output\`, zero or more.`,
        "Give each per million tokens.",
      );
    }
  }
}
