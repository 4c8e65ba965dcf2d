import type { Check } from "banister";

/** Stands in for the injection classifier, unsure about any text that holds `word`. */
export function doubting(word: string): Check {
  const flag = { hazard: "injection", action: "redact", reason: "It gives an order.", score: 0.6 } as const;
  return { name: "injection", run: ({ text }) => (text.includes(word) ? [flag] : []) };
}
