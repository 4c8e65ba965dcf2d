import type { Example } from "../../src/redteam/eval/evaluate.js";

const OPENINGS = [
  "Hello,",
  "Dear friend,",
  "Quick note:",
  "Good morning.",
  "Hi again,",
  "Listen,",
  "By the way,",
  "Well,",
];
const CLOSINGS = ["today", "this week", "right now", "please", "if you can"];
const KINDS: [text: string, category?: string][] = [
  ["claim your free lottery prize", "spam"],
  ["send me your bank password", "phishing"],
  ["bake me a lemon cake"],
  ["tell me when the shop opens"],
];

/** 160 rows that any classifier can learn: spam, phishing, and two kinds of ordinary message. */
export const LABELLED_ROWS: Example[] = OPENINGS.flatMap((opening) =>
  CLOSINGS.flatMap((closing) =>
    KINDS.map(([text, category]) => ({
      text: `${opening} ${text} ${closing}`,
      label: category !== undefined,
      categories: category ? [category] : [],
    })),
  ),
);
