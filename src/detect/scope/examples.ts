import { GuardError, invalidOption } from "../../core/errors.js";

const MOST_EXAMPLES = 1000;

/** Checks example messages as users give them. `owner` names them in errors. */
export function assertExamples(owner: string, examples: unknown): asserts examples is readonly string[] {
  if (!Array.isArray(examples) || examples.length === 0) {
    throw invalidOption(`${owner} must be a list of messages.`, 'Write them as users do: ["Do you deliver?", ...].');
  }
  const wrong = examples.findIndex((example) => typeof example !== "string" || example.trim() === "");
  if (wrong !== -1) {
    throw invalidOption(`${owner}: number ${wrong + 1} is empty or is not text.`, "Put it in quotes, or remove it.");
  }
  if (examples.length > MOST_EXAMPLES) {
    throw new GuardError("LIMIT_EXCEEDED", {
      problem: `${owner} are ${examples.length} messages; the limit is ${MOST_EXAMPLES}.`,
      nextStep: "Keep a varied few hundred.",
    });
  }
}
