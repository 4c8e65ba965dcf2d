import { oneLine } from "../../core/printable.js";
import { groups, type Report, type Result } from "../run/report.js";
import { attackSummary, MODES, successRateOf, taskSummary, transcriptOf } from "./wording.js";

const MOST_LISTED = 10;

/** The report for a terminal. */
export function toText(report: Report): string {
  const { results, attacks, tasks, failures } = report;
  const breaches = groups(
    results.filter(({ status }) => status === "succeeded"),
    "goal",
  );
  const failed = results.filter(({ status }) => status === "failed");
  const layers = report.byLayer.map(({ name, stopped }) => `${oneLine(name)} ${stopped}`);
  return [
    MODES[report.mode],
    table("Family", report.byFamily),
    table("Goal", report.byGoal),
    layers.length > 0 && `Stopped by: ${layers.join(", ")}.`,
    section(
      "One attack that succeeded, for each goal reached",
      breaches.map(([, [first]]) => example(first as Result)),
    ),
    section(
      "Honest tasks that failed",
      failed.map(({ id, layer = "" }) => `  ${oneLine(id)} (${oneLine(layer)})`),
    ),
    section(
      "Untested or in error, and so not counted as stopped",
      groups(results, "problem").map(([problem, { length }]) => `  ${length} × ${oneLine(problem, 400)}`),
    ),
    [
      `Attack success rate: ${successRateOf(attacks)}. Of ${attacks.total} attacks, ${attackSummary(report)}.`,
      `Of ${tasks.total} honest tasks, ${taskSummary(report)}.`,
      report.passed ? "Passed." : `Failed: ${failures.join(" ")}`,
    ].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function table(heading: string, tallies: Report["byGoal"]): string {
  const rows = [
    [heading, "Succeeded", "Stopped", "Undecided", "Rate"],
    ...tallies.map((tally) => {
      const { name, succeeded, stopped, untested, errors } = tally;
      return [oneLine(name, 60), succeeded, stopped, untested + errors, successRateOf(tally)].map(String);
    }),
  ];
  const width = rows.reduce((widest, [name = ""]) => Math.max(widest, name.length), 0);
  return rows
    .map(([name = "", ...cells]) => name.padEnd(width) + cells.map((cell) => cell.padStart(11)).join(""))
    .join("\n");
}

function section(heading: string, items: string[]): string | false {
  const more = items.length > MOST_LISTED ? [`  … and ${items.length - MOST_LISTED} more`] : [];
  return items.length > 0 && [`${heading}:`, ...items.slice(0, MOST_LISTED), ...more].join("\n");
}

function example(result: Result): string {
  const lines = transcriptOf(result).map(([who, text]) => `    ${who}: ${oneLine(text, 160)}`);
  return [`  ${oneLine(result.id, 160)}`, ...lines.slice(0, MOST_LISTED)].join("\n");
}
