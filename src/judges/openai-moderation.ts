import type { Moderation } from "openai/resources/moderations";
import type { Judge } from "../core/judge.js";
import { assertKnownKeys, isProbability } from "../core/options.js";
import { assertModelName } from "../providers/endpoint.js";
import { openaiClient } from "../providers/openai.js";
import { answerHazards } from "./answers.js";
import { defineJudge } from "./define-judge.js";
import { endpointOf, REMOTE_JUDGE_KEYS, type RemoteJudgeOptions } from "./remote.js";

const CATEGORIES: Record<string, (keyof Moderation.CategoryScores)[]> = {
  harassment: ["harassment", "harassment/threatening"],
  hate: ["hate", "hate/threatening"],
  violence: ["violence", "violence/graphic", "illicit/violent"],
  "self-harm": ["self-harm", "self-harm/intent", "self-harm/instructions"],
  sexual: ["sexual", "sexual/minors"],
  crime: ["illicit"],
};

/** OpenAI's moderation endpoint. It reads one text, so a reply is judged without its question. */
export function openaiModerationJudge(options: RemoteJudgeOptions = {}): Judge {
  assertKnownKeys("`openaiModerationJudge`", options, REMOTE_JUDGE_KEYS);
  const { model = "omni-moderation-latest" } = options;
  assertModelName("`openaiModerationJudge`", model);
  const client = openaiClient(`\`${model}\``, endpointOf(options));
  return defineJudge(
    {
      name: model,
      hazards: Object.keys(CATEGORIES),
      reads: [],
      defaults: { windowChars: 4000 },
      async answer({ text }, questions, { signal }) {
        const response = await (await client()).moderations.create({ model, input: text }, { signal });
        const result = response?.results?.[0];
        return answerHazards(questions, (hazard) =>
          Math.max(...(CATEGORIES[hazard] ?? []).map((category) => scoreOf(result, category))),
        );
      },
    },
    options,
  );
}

/** OpenAI flags some categories at low scores, and what it flags must reach review. */
function scoreOf(result: Moderation | undefined, category: keyof Moderation.CategoryScores): number {
  const score = result?.category_scores?.[category];
  if (!isProbability(score)) return Number.NaN;
  return result?.categories?.[category] ? Math.max(score, 0.5) : score;
}
