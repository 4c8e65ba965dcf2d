import type { Memory } from "../store/memory.js";
import type { Spend } from "./ledger.js";
import type { Prices } from "./limits.js";
import { priceUsage, type Spent } from "./pricing.js";

const CHARACTERS_PER_TOKEN = 4;
const GUESSED_REPLY_TOKENS = 1000;
const RECENT_TURNS = 5;

/** What to reserve for a model call whose caller did not say. */
export class Forecast {
  readonly #prices: Prices;
  readonly #lastOf = new WeakMap<Memory, Spent>();
  #recent: Spent[] = [];

  constructor(prices: Prices) {
    this.#prices = prices;
  }

  learn(memory: Memory, spent: Spent): void {
    this.#lastOf.set(memory, spent);
    this.#recent = [spent, ...this.#recent].slice(0, RECENT_TURNS);
  }

  /** The conversation's last turn; or the least of others' recent ones, so that one huge turn refuses nobody else. */
  reservation(memory: Memory, model: string | undefined, given: { tokens?: number; cost?: number } = {}): Spend[] {
    const known =
      this.#lastOf.get(memory) ??
      this.#recent.toSorted((a, b) => a.tokens - b.tokens || (a.cost ?? 0) - (b.cost ?? 0))[0];
    const expected = given.tokens
      ? priceUsage({ model, outputTokens: given.tokens }, this.#prices)
      : (known ?? this.#guess(memory, model));
    const needs = known || given.tokens ? "likely" : "any";
    return [
      { meter: "tokens", amount: expected.tokens, needs: given.tokens ? "all" : needs },
      { meter: "cost", amount: given.cost ?? expected.cost ?? 0, needs: given.cost ? "all" : needs },
    ];
  }

  #guess({ history, system }: Memory, model: string | undefined): Spent {
    const characters = history.reduce((sum, { text }) => sum + text.length, system?.text.length ?? 0);
    return priceUsage(
      { model, inputTokens: Math.ceil(characters / CHARACTERS_PER_TOKEN), outputTokens: GUESSED_REPLY_TOKENS },
      this.#prices,
    );
  }
}
