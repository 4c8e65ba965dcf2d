import type { Judge } from "../core/judge.js";
import { analyse } from "../detect/classifier/embedded.js";
import { scoreDocument, scoreMessage } from "../detect/injection.js";
import { MODERATION_HAZARDS, type ModerationHazard, scoreHazards } from "../detect/moderation.js";
import { answerHazards, assertCanAnswer } from "./answers.js";

/** The classifier that ships with Banister, as the first tier of a cascade. It reads any length, and costs nothing. */
export function embeddedJudge(): Judge {
  const judge: Judge = {
    name: "embedded",
    hazards: ["injection", "jailbreak", ...MODERATION_HAZARDS],
    async ask({ text, role }, questions) {
      assertCanAnswer(judge, questions);
      let attack: ReturnType<typeof scoreMessage> | undefined;
      let moderation: ReturnType<typeof scoreHazards> | undefined;
      return answerHazards(questions, (hazard) => {
        if (hazard === "injection" || hazard === "jailbreak") {
          attack ??= role === "document" ? scoreDocument(text, Infinity).worst : scoreMessage(text);
          return attack.scores[hazard];
        }
        moderation ??= scoreHazards(analyse(text));
        return moderation[hazard as ModerationHazard].score;
      });
    },
  };
  return judge;
}
