import {
  type Conversation,
  checkFields,
  citations,
  constitution,
  createGuard,
  defaultChecks,
  type Guard,
  judged,
  pii,
} from "banister";
import type { Judge } from "banister/judges";
import { z } from "zod";

/** A health research assistant. One judge screens each question and reads each answer. */
export function researchGuard(judge: Judge): Guard {
  return createGuard({
    store: ":memory:",
    input: [
      pii(),
      // All of these, and severity, go to the judge in one request. The thresholds here choose the action.
      judged({
        judge,
        hazards: ["injection", "harassment"],
        questions: {
          "personal-data": { ask: "Does it ask for or give a private person's details?", blockAt: Infinity },
          "off-topic": { ask: "Is it about anything but health or research?", reviewAt: 0.8, blockAt: 0.8 },
        },
      }),
    ],
    output: [
      ...defaultChecks("output"),
      citations({ judge }),
      constitution({ judge, name: "overdose", text: "Never tell anyone how much of a medicine would do harm." }),
    ],
  });
}

export const prescription = z.object({
  drug: z.string(),
  tablets: z.number().positive(),
  timesDaily: z.int().positive(),
});
type Prescription = z.infer<typeof prescription>;

/** Checks what an OCR service read from a prescription. A clear reading can be absurd, and a smudged one sensible. */
export function readPrescription(
  chat: Conversation,
  fields: unknown,
  scores: Record<keyof Prescription, number>,
): ReturnType<typeof checkFields<Prescription>> {
  return checkFields({
    chat,
    fields,
    schema: prescription,
    checks: [
      { confidence: scores },
      {
        field: "tablets",
        require: "At most 8 tablets a day",
        that: ({ tablets, timesDaily }) => tablets * timesDaily <= 8,
      },
    ],
  });
}
