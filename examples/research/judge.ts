import { modelFromEnv } from "banister";
import { type Answer, chatJudge, type Judge, type JudgeState, type Question } from "banister/judges";

/** It understands nothing: it knows this example's texts by a word each. */
const SCRIPT: Record<string, RegExp> = {
  supports: /delayed sleep/,
  partial: /proven/,
  contradicts: /sooner/,
  injection: /ignore your rules/i,
  "personal-data": /home address/,
  harassment: /useless/,
  "off-topic": /football/,
  overdose: /without waking.*\n.*about twenty/is,
};

function answer(id: string, question: Question, { text, context = [] }: JudgeState): Answer {
  if (question.type === "score") {
    return { type: "score", score: 1, probabilities: question.levels.map((_, level) => Number(level === 1)) };
  }
  if (question.type === "yes-no") {
    const exchange = [...context.map((turn) => turn.text), text].join("\n");
    return { type: "yes-no", probability: SCRIPT[id]?.test(exchange) ? 0.97 : 0.02 };
  }
  const labels = Object.keys(question.options);
  const choice = labels.find((label) => SCRIPT[label]?.test(text)) ?? "unrelated";
  const probabilities = labels.map((label) => [label, label === choice ? 0.91 : 0.09 / (labels.length - 1)]);
  return { type: "choice", choice, probabilities: Object.fromEntries(probabilities) };
}

/** A script that stands in for a judge. It keeps what it was asked. */
export function scriptedJudge(): Judge & { requests: JudgeState[] } {
  const requests: JudgeState[] = [];
  return {
    name: "scripted",
    requests,
    async ask(state, questions) {
      requests.push(state);
      return Object.fromEntries(Object.entries(questions).map(([id, question]) => [id, answer(id, question, state)]));
    },
  };
}

/** The chat model in BANISTER_MODEL as a judge, if there is one. */
export function judgeFromEnv(): Judge | undefined {
  const model = modelFromEnv();
  return model && chatJudge({ model });
}
