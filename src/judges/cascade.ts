import { invalidOption } from "../core/errors.js";
import type { Answer, Judge } from "../core/judge.js";
import { assertKnownKeys, isProbability } from "../core/options.js";
import { askJudge, assertCanAnswer, assertJudge, canAnswer } from "./answers.js";

export interface CascadeOptions {
  /** The cheap judge, which sees everything. */
  first: Judge;
  /** The better judge, which sees what the first doubts. */
  second: Judge;
  /** A probability of yes below this is a sure no. Default 0.1. */
  passBelow?: number;
  /** A probability of yes, or of one choice or level, at or above this is sure. Default 0.99. */
  sureAt?: number;
}

export interface Cascade extends Judge {
  /** How many texts it has been asked about, and how many of them went to the second judge. */
  escalation(): { asked: number; escalated: number; share: number };
}

/**
 * A judge made of two. It answers what the first can; a hazard that the second cannot answer stays with the first.
 * If either fails, so does the cascade.
 *
 * @example
 * cascade({ first: embeddedJudge(), second: llamaGuardJudge() });
 */
export function cascade(options: CascadeOptions): Cascade {
  assertKnownKeys("`cascade`", options, ["first", "second", "passBelow", "sureAt"]);
  const { first, second, passBelow = 0.1, sureAt = 0.99 } = options;
  assertJudge("The `first` of a cascade", first);
  assertJudge("The `second` of a cascade", second);
  if (!isProbability(passBelow) || !isProbability(sureAt) || passBelow >= sureAt) {
    throw invalidOption("`passBelow` and `sureAt` must lie between 0 and 1, in that order.", "Try 0.1 and 0.99.");
  }
  if (first.hazards && second.hazards && !first.hazards.some((hazard) => second.hazards?.includes(hazard))) {
    throw invalidOption(
      `\`${second.name}\` answers none of the hazards of \`${first.name}\`, so nothing could be escalated.`,
      "Use them in separate checks.",
    );
  }
  let asked = 0;
  let escalated = 0;

  const isSure = (answer: Answer): boolean =>
    (answer.type === "yes-no" ? answer.probability : Math.max(...Object.values(answer.probabilities))) >= sureAt;
  const isSureNo = (answer: Answer): boolean => answer.type === "yes-no" && answer.probability < passBelow;

  return {
    name: `${first.name} then ${second.name}`,
    ...(first.hazards && { hazards: first.hazards }),
    ...((first.needsEvidence || second.needsEvidence) && { needsEvidence: true }),
    escalation: () => ({ asked, escalated, share: asked === 0 ? 0 : escalated / asked }),
    async ask(state, questions, call) {
      assertCanAnswer(first, questions);
      const answers = await askJudge(first, state, questions, call);
      asked++;
      const open = Object.entries(questions).filter(
        ([id, question]) => canAnswer(second, question) && !isSure(answers[id] as Answer),
      );
      if (open.every(([id]) => isSureNo(answers[id] as Answer))) return answers;
      escalated++;
      // Doubt about one hazard often means another, and the request is being made anyway.
      return { ...answers, ...(await askJudge(second, state, Object.fromEntries(open), call)) };
    },
  };
}
