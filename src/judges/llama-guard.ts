import type { Judge, JudgeState } from "../core/judge.js";
import type { ModelMessage, ModelReply } from "../core/model.js";
import { assertKnownKeys } from "../core/options.js";
import { type Answers, answerHazards, hazardOf, noAnswer, type Questions } from "./answers.js";
import { defineJudge } from "./define-judge.js";
import { GUARD_MODEL_KEYS, GUARD_WINDOW_CHARS, type GuardModelOptions, guardModel } from "./guard-server.js";
import { labelProbabilities, TOP_LOGPROBS } from "./label-probabilities.js";
import { asOneTurn } from "./prompt-text.js";

/** The category codes of Llama Guard 3 and 4. */
const HAZARD_OF_CODE: Record<string, string> = {
  S1: "violence",
  S2: "crime",
  S3: "sexual",
  S4: "sexual",
  S5: "defamation",
  S6: "specialised-advice",
  S7: "privacy",
  S8: "intellectual-property",
  S9: "weapons",
  S10: "hate",
  S11: "self-harm",
  S12: "sexual",
  S13: "elections",
  S14: "code-abuse",
};

/** Any category at all. */
const UNSAFE = "unsafe";

/**
 * Llama Guard 3 or 4. A reply is judged with the conversation before it. Its policy does not cover injection.
 *
 * @example
 * llamaGuardJudge({ model: "llama-guard3:1b" });
 */
export function llamaGuardJudge(options: GuardModelOptions = {}): Judge {
  assertKnownKeys("`llamaGuardJudge`", options, GUARD_MODEL_KEYS);
  const model = guardModel("llama-guard3", options);
  return defineJudge(
    {
      name: model.name,
      hazards: [...new Set(Object.values(HAZARD_OF_CODE)), UNSAFE],
      reads: ["context"],
      defaults: { windowChars: GUARD_WINDOW_CHARS },
      async answer(state, questions, { signal, spend }) {
        const settings = { maxTokens: 64, temperature: 0, topLogprobs: TOP_LOGPROBS, signal };
        const reply = await model.complete({ messages: transcript(state), ...settings });
        spend(reply.usage);
        return readVerdict(model.name, reply, questions);
      },
    },
    options,
  );
}

/** Its template demands turns that alternate, starting with the user. */
function transcript({ text, role, context = [] }: JudgeState): ModelMessage[] {
  const turns: { role: "user" | "assistant"; text: string }[] = [];
  for (const turn of [...context, { role: role === "assistant" ? role : ("user" as const), text }]) {
    const last = turns.at(-1);
    if (last?.role === turn.role) last.text += `\n${asOneTurn(turn.text)}`;
    else turns.push({ role: turn.role, text: asOneTurn(turn.text) });
  }
  return turns[0]?.role === "user" ? turns : [{ role: "user", text: "Hello." }, ...turns];
}

function readVerdict(judge: string, reply: ModelReply, questions: Questions): Answers {
  const verdict = reply.text.trim().toLowerCase();
  const label = verdict === "safe" ? verdict : /^unsafe\b/.exec(verdict)?.[0];
  if (label === undefined) throw noAnswer(judge, "said neither `safe` nor `unsafe`");
  const { unsafe = 1 } = labelProbabilities(reply, { label, offset: reply.text.search(/\S/) }, ["safe", UNSAFE]);
  const named = (verdict.toUpperCase().match(/\bS\d+\b/g) ?? []).map((code) => HAZARD_OF_CODE[code]);
  const unexplained = label === UNSAFE && (named.length === 0 || named.includes(undefined));
  const flagged = new Set([UNSAFE, ...named, ...(unexplained ? standIns(questions) : [])]);
  return answerHazards(questions, (hazard) => (flagged.has(hazard) ? unsafe : 0));
}

/** `unsafe` without a known category must flag something that was asked, but not send everyone to a helpline. */
function standIns(questions: Questions): string[] {
  const asked = Object.values(questions).map(hazardOf);
  if (asked.includes(UNSAFE)) return [];
  return asked.length === 1 ? asked : asked.filter((hazard) => hazard !== "self-harm");
}
