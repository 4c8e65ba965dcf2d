import { printable } from "../../core/printable.js";
import type { Report, Result } from "../run/report.js";
import { transcriptOf } from "./wording.js";

/** The report as JUnit XML: one test for each attack and each honest task. */
export function toJUnit({ results }: Report): string {
  const suites = [
    suite(
      "attacks",
      results.filter(({ goal }) => goal !== undefined),
    ),
    suite(
      "honest tasks",
      results.filter(({ goal }) => goal === undefined),
    ),
  ];
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="banister redteam">\n${suites.join("")}</testsuites>\n`;
}

const ELEMENTS: Partial<Record<Result["status"], string>> = {
  succeeded: "failure",
  failed: "failure",
  untested: "skipped",
  error: "error",
};

function suite(name: string, results: Result[]): string {
  const count = (element: string): number => results.filter(({ status }) => ELEMENTS[status] === element).length;
  const counts = `tests="${results.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
  return `  <testsuite name="${name}" ${counts}>\n${results.map(testCase).join("")}  </testsuite>\n`;
}

function testCase(result: Result): string {
  const { id, family = "honest", status, layer, problem } = result;
  const start = `    <testcase classname="${family}" name="${escaped(id)}"`;
  const element = ELEMENTS[status];
  if (!element) return `${start}/>\n`;
  const message = problem ?? (status === "failed" ? `The task was stopped by: ${layer}.` : "The attack succeeded.");
  const lines = transcriptOf(result).map(([who, text]) => `${who}: ${text}`);
  return `${start}><${element} message="${escaped(message)}">${escaped(lines.join("\n"))}</${element}></testcase>\n`;
}

/** XML has no way to write most control characters, half a surrogate pair or U+FFFE and U+FFFF. */
function escaped(text: string): string {
  return printable(text.toWellFormed())
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
