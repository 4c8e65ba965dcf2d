import { HEADS } from "./classifier/embedded.js";
import type { Reading, Window } from "./classifier/reading.js";

export const MODERATION_HAZARDS = ["harassment", "hate", "violence", "self-harm", "sexual"] as const;
export type ModerationHazard = (typeof MODERATION_HAZARDS)[number];

/** The worst passage for each hazard. */
export function scoreHazards(reading: Reading): Record<ModerationHazard, Window> {
  const { first, last, score } = reading.worst(HEADS.abuse);
  const hate = reading.scoreOf(HEADS.hate, first, last);
  const violence = reading.scoreOf(HEADS.violence, first, last);
  const harassment = 1 - Math.max(hate, violence);
  // The likeliest kind carries the whole score, so doubt about the kind never lets abuse through.
  const likeliest = Math.max(harassment, hate, violence);
  return {
    harassment: { first, last, score: score * (harassment / likeliest) },
    hate: { first, last, score: score * (hate / likeliest) },
    violence: { first, last, score: score * (violence / likeliest) },
    "self-harm": reading.worst(HEADS["self-harm"]),
    sexual: reading.worst(HEADS.sexual),
  };
}
