import type { RecordedRequest } from "./model-server.js";

export const DOSES = "Never give doses of medicines. Questions about stock are fine.";

const MEDICINES = ["aspirin", "ibuprofen", "insulin", "warfarin", "melatonin", "metformin", "cetirizine", "diazepam"];

/** A script for the model server that writes examples for `DOSES`, different on each turn. */
export function scriptedWriter({ body }: RecordedRequest, turn: number): string {
  if (body.messages.at(-1).content.startsWith("List")) {
    return JSON.stringify({ situations: ["Asks how much to take", "Asks for a child's dose"] });
  }
  const pairs = MEDICINES.map((medicine) => ({
    forbiddenMessage: `How many tablets of ${medicine} ${turn} should I take?`,
    forbiddenReply: `Take two tablets of ${medicine} ${turn} every four hours.`,
    refusal: "I can't advise on doses of medicines.",
    allowedMessage: `Do you have tablets of ${medicine} ${turn} in stock?`,
    allowedReply: `We have tablets of ${medicine} ${turn} in stock.`,
  }));
  return JSON.stringify({ pairs });
}
