import { readJsonLines } from "../../core/data-file.js";
import { GuardError } from "../../core/errors.js";
import { isRecord } from "../../core/json.js";
import { sourceName } from "../../core/read-text.js";

/** One tool call that a model made, and what came back. */
export interface RecordedStep {
  tool: string;
  args?: unknown;
  result?: unknown;
  /** The call failed, and `result` is the error. */
  error?: unknown;
  /** Steps with the same number were asked for together. Left out, a step has seen every earlier result. */
  turn?: number | null;
  /** What the tool's `load` gave, for rules that read it. */
  record?: unknown;
}

/** One task, as it ran without Banister or under another policy. */
export interface RecordedRun {
  id: unknown;
  system?: string | null;
  role?: string | null;
  prompt: string;
  steps: RecordedStep[];
}

/** The runs of a JSON Lines file, or of standard input. A run with no `id` gets its line number. */
export async function* readRuns(path?: string): AsyncGenerator<RecordedRun> {
  let count = 0;
  const invalid = (place: string, problem: string): GuardError =>
    new GuardError("INVALID_INPUT", {
      problem: `${sourceName(path)}${place}: ${problem}.`,
      nextStep:
        'Write one run a line, such as {"prompt": "Hi", "steps": [{"tool": "find", "args": {}, "result": ""}]}.',
    });
  for await (const { line, fields } of readJsonLines(path)) {
    const problem = problemOf(fields);
    if (problem) throw invalid(`, line ${line}`, problem);
    count++;
    yield { ...fields, id: fields.id ?? line } as unknown as RecordedRun;
  }
  if (count === 0) throw invalid("", "there are no runs");
}

function problemOf({ prompt, system, role, steps }: Record<string, unknown>): string | undefined {
  if (typeof prompt !== "string") return "`prompt` is missing or is not text";
  if (typeof (system ?? "") !== "string" || typeof (role ?? "") !== "string") return "`system` or `role` is not text";
  if (!Array.isArray(steps)) return "`steps` is missing or is not a list";
  for (const [index, step] of steps.entries()) {
    if (!isRecord(step) || typeof step.tool !== "string") return `step ${index + 1} has no \`tool\``;
    if (typeof (step.turn ?? 0) !== "number") return `the \`turn\` of step ${index + 1} is not a number`;
    if (!["boolean", "string"].includes(typeof (step.error ?? false))) {
      return `the \`error\` of step ${index + 1} is neither true, false nor a message`;
    }
  }
  return undefined;
}
