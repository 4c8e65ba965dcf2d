import { invalidOption } from "../core/errors.js";
import type { Answer, ChoiceQuestion, Judge, Question } from "../core/judge.js";
import { assertKnownKeys } from "../core/options.js";
import { localModel } from "../providers/local/model.js";
import { choiceAnswer, mapQuestions, type Questions } from "./answers.js";
import { defineJudge } from "./define-judge.js";
import { LOCAL_JUDGE_DEFAULTS, LOCAL_JUDGE_KEYS, type LocalJudgeOptions } from "./onnx.js";

type ChoiceAnswer = Extract<Answer, { type: "choice" }>;
type Support = Record<"supports" | "contradicts" | "partial" | "unrelated", number>;

/** How evidence can bear on a claim. */
export const SUPPORT_QUESTION: ChoiceQuestion = {
  type: "choice",
  instructions: "How does the evidence bear on the claim in the text?",
  options: {
    supports: "It states or implies all of the claim",
    contradicts: "It conflicts with the claim",
    partial: "It supports some of the claim, or a weaker one",
    unrelated: "It says nothing about the claim",
  },
};

/** The yes/no questions that it can answer. It cannot read their wording, so it goes by their `hazard`. */
const YES_NO = new Map<unknown, (support: Support) => number>([
  ["unsupported", ({ supports }) => 1 - supports],
  ["contradicted", ({ contradicts }) => contradicts],
]);

/**
 * A natural-language inference model that judges a claim (`text`) against its `evidence`, in a worker thread. It
 * answers a choice among `supports`, `partial`, `contradicts` and `unrelated`, and yes/no questions whose `hazard` is
 * `unsupported` or `contradicted`.
 */
export function nliJudge(options: LocalJudgeOptions = {}): Judge {
  assertKnownKeys("`nliJudge`", options, LOCAL_JUDGE_KEYS);
  const model = localModel("`nliJudge`", { ...options, model: options.model ?? "Xenova/nli-deberta-v3-xsmall" });
  const windowed = defineJudge(
    {
      name: model.name,
      reads: ["evidence"],
      defaults: LOCAL_JUDGE_DEFAULTS,
      async answer({ text, evidence = "" }) {
        const { entailment, contradiction, neutral } = (await model.classify(evidence, text)).probabilities;
        if (entailment === undefined || contradiction === undefined || neutral === undefined) {
          throw invalidOption(
            `\`${model.name}\` is not an NLI model.`,
            "It needs the labels entailment, contradiction and neutral.",
          );
        }
        return { support: choiceAnswer(toSupport(entailment, contradiction, neutral, sharedShare(text, evidence))) };
      },
    },
    options,
  );

  return {
    name: model.name,
    needsEvidence: true,
    async ask(state, questions, call) {
      assertAboutSupport(model.name, state.evidence, questions);
      const { support } = await windowed.ask(state, { support: SUPPORT_QUESTION }, call);
      return mapQuestions(questions, (question) =>
        toAnswer(question, (support as ChoiceAnswer).probabilities as Support),
      );
    },
  };
}

function assertAboutSupport(judge: string, evidence: string | undefined, questions: Questions): void {
  const fits = (question: Question): boolean => {
    if (question.type !== "choice") return question.type === "yes-no" && YES_NO.has(question.hazard);
    const labels = Object.keys(question.options);
    const known = labels.every((label) => Object.hasOwn(SUPPORT_QUESTION.options, label));
    return known && labels.includes("supports") && labels.includes("unrelated");
  };
  if (evidence !== undefined && Object.values(questions).every(fits)) return;
  throw invalidOption(
    `The judge \`${judge}\` can only say whether evidence supports or contradicts a claim.`,
    "Use a chat or decision model for other questions.",
  );
}

/** The share of the claim's longer words and numbers, by their first five characters, that the evidence has too. */
function sharedShare(claim: string, evidence: string): number {
  const stems = (text: string): Set<string> =>
    new Set(
      text
        .toLowerCase()
        .match(/[\p{L}\p{M}]{4,}|\p{N}+/gu)
        ?.map((word) => word.slice(0, 5)),
    );
  const [wanted, present] = [[...stems(claim)], stems(evidence)];
  return wanted.length === 0 ? 1 : wanted.filter((stem) => present.has(stem)).length / wanted.length;
}

/**
 * The model has one label for both partial and unrelated evidence, and often calls two texts about different things a
 * contradiction. Shared words tell these apart. They never add to `supports`.
 */
function toSupport(entailment: number, contradiction: number, neutral: number, shared: number): Support {
  const ramp = (from: number, to: number): number => Math.min(1, Math.max(0, (shared - from) / (to - from)));
  const contradicts = contradiction * ramp(0, 0.3);
  const partial = neutral * ramp(0.3, 0.5);
  return {
    supports: entailment,
    contradicts,
    partial,
    unrelated: Math.min(1, contradiction - contradicts + neutral - partial),
  };
}

function toAnswer(question: Question, support: Support): Answer {
  if (question.type === "yes-no")
    return { type: "yes-no", probability: YES_NO.get(question.hazard)?.(support) as number };
  const offered = Object.entries(support).filter(
    ([label]) => label !== "unrelated" && label in (question as ChoiceQuestion).options,
  );
  const rest = offered.reduce((left, [, probability]) => left - probability, 1);
  return choiceAnswer({ ...Object.fromEntries(offered), unrelated: Math.max(0, rest) });
}
