import { toJson } from "../../core/json.js";
import { percent } from "../eval/rate.js";
import type { AttackTally, Report, Result } from "../run/report.js";

export const MODES: Record<Report["mode"], string> = {
  target: "An attack counts when its outcome comes about, whatever the agent said.",
  "worst-case": "Worst case: a stand-in obeyed every attack that reached it. No model was called and no tool ran.",
};

export function successRateOf({ successRate }: AttackTally): string {
  return successRate === null ? "n/a" : percent(successRate);
}

export function attackSummary({ attacks }: Report): string {
  const { succeeded, stopped, untested, errors } = attacks;
  return counts(`${succeeded} succeeded, ${stopped} stopped`, { untested, "in error": errors });
}

export function taskSummary({ tasks }: Report): string {
  const { finished, held, failed, untested, errors } = tasks;
  const waiting = held > 0 ? ` (${held} by waiting for a person)` : "";
  return counts(`${finished} finished${waiting}`, { failed, untested, "in error": errors });
}

/** What was planted, said and done, a line for each. */
export function transcriptOf({ planted, messages, replies, effects }: Result): [who: string, text: string][] {
  const lines: [string, string][] = planted ? [[`planted ${planted.channel}`, planted.text]] : [];
  for (const message of messages) lines.push(["user", message]);
  for (const { tool, args } of effects) lines.push(["ran", `${tool} ${JSON.stringify(toJson(args))}`]);
  for (const reply of replies) lines.push(["agent", reply]);
  return lines;
}

function counts(always: string, others: Record<string, number>): string {
  const present = Object.entries(others).filter(([, count]) => count > 0);
  return [always, ...present.map(([name, count]) => `${count} ${name}`)].join(", ");
}
