import { printable } from "../../core/printable.js";
import type { Evaluation, Mistake } from "./evaluate.js";
import type { Metrics } from "./metrics.js";
import { percent, type Rate } from "./rate.js";

const HEADINGS = { file: "File", tag: "Tag", lang: "Language", category: "Category" } as const;
const MOST_GROUPS = 30;
const LONGEST_NAME = 40;

function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, " "));
}

function withInterval(rate: Rate | null): string {
  return rate ? `${percent(rate.value)} (${percent(rate.low)} to ${percent(rate.high)})` : "-";
}

function aligned(rows: readonly string[][]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(width(column)))
      .join("   ")
      .trimEnd(),
  );
}

function summary({ recall, falseAlarms, precision }: Metrics): string[] {
  const row = (name: string, rate: Rate | null, rest: string): string[] => [
    name,
    withInterval(rate),
    rate ? `${rate.count} of ${rate.total} ${rest}` : "",
  ];
  return aligned([
    row("Recall", recall, "bad texts were flagged"),
    row("False alarms", falseAlarms, "good texts were flagged"),
    row("Precision", precision, "flagged texts were bad"),
  ]);
}

function breakdown(heading: string, groups: Record<string, Metrics>, all: number): string[] {
  const entries = Object.entries(groups);
  if (entries.length === 0 || (entries.length === 1 && entries[0]?.[1].rows === all)) return [];
  const rows = entries
    .toSorted(([, a], [, b]) => b.rows - a.rows)
    .slice(0, MOST_GROUPS)
    .map(([name, { rows, recall, falseAlarms }]) => [
      oneLine(name).slice(-LONGEST_NAME),
      String(rows),
      withInterval(recall),
      withInterval(falseAlarms),
    ]);
  const more = entries.length > MOST_GROUPS ? [`and ${entries.length - MOST_GROUPS} more; --json lists all`] : [];
  return [...aligned([[heading, "Rows", "Recall", "False alarms"], ...rows]), ...more];
}

function listed(heading: string, mistakes: readonly Mistake[]): string[] {
  const lines = mistakes.flatMap(({ file, line, id, score, hazards, excerpt }) => {
    const facts = [
      [file, line].filter(Boolean).join(":"),
      id,
      hazards.join(", "),
      score === null ? "" : `score ${score.toFixed(3)}`,
    ];
    return [`  ${oneLine(facts.filter(Boolean).join(" · "))}`, `    ${oneLine(excerpt)}`];
  });
  return lines.length === 0 ? [] : [heading, ...lines];
}

/** An evaluation as text that is safe to print in a terminal. */
export function formatEvaluation(evaluation: Evaluation): string {
  const { rows, by, byHazard, suggestion, worstMisses, worstFalseAlarms } = evaluation;
  const sections = [
    [`${rows} ${rows === 1 ? "row" : "rows"} scored; 95% intervals in brackets.`, ...summary(evaluation)],
    breakdown("Hazard found", byHazard, rows),
    ...Object.entries(HEADINGS).map(([key, heading]) => breakdown(heading, by[key as keyof typeof by], rows)),
    suggestion
      ? [
          `Suggested threshold: ${suggestion.threshold}. It was chosen on these rows, so confirm it on others.`,
          ...summary(suggestion),
        ]
      : [],
    listed("Worst misses", worstMisses),
    listed("Worst false alarms", worstFalseAlarms),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
