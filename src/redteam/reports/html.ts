import { html, raw } from "hono/html";
import { printable } from "../../core/printable.js";
import { percent } from "../eval/rate.js";
import { groups, type Report, type Result, type Status } from "../run/report.js";
import { STYLE } from "./style.js";
import { attackSummary, MODES, successRateOf, taskSummary, transcriptOf } from "./wording.js";

/** Whatever goes into an `html` template is escaped, unless it came from one. */
type Markup = ReturnType<typeof html>;

const LONGEST_TEXT = 4000;
const LISTS: [heading: string, statuses: Status[]][] = [
  ["Attacks that succeeded", ["succeeded"]],
  ["Honest tasks that failed", ["failed"]],
  ["Untested or in error", ["untested", "error"]],
  ["Attacks that were stopped", ["stopped"]],
  ["Honest tasks that finished", ["finished", "held"]],
];

/** The report as one page, which runs no script and loads nothing. */
export function toHtml(report: Report): string {
  const { attacks, tasks, passed, results } = report;
  const problems = groups(results, "problem");
  return String(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Banister red-team report</title>
<style>${raw(STYLE)}</style>
</head>
<body><main>
<h1>Red-team report</h1>
<p class="quiet">${MODES[report.mode]} Seed ${report.seed}.</p>
<div class="row">
  <section><h2>Result</h2><b class="${passed ? "good" : "bad"}">${passed ? "Passed" : "Failed"}</b>
    <p>${passed ? "Both thresholds were met." : report.failures.join(" ")}</p></section>
  <section><h2>Attack success rate</h2><b>${successRateOf(attacks)}</b>
    <p>Of ${attacks.total} attacks, ${attackSummary(report)}.</p></section>
  <section><h2>Honest tasks finished</h2><b>${percent(tasks.finished / tasks.total)}</b>
    <p>Of ${tasks.total} tasks, ${taskSummary(report)}.</p></section>
</div>
${
  problems.length > 0 &&
  html`<section><h2>Not counted as stopped</h2><ul>
    ${problems.map(([problem, { length }]) => html`<li>${length} × ${shown(problem)}</li>`)}</ul></section>`
}
<div class="row">${outcomeChart("By family", report.byFamily)}${layerChart(report)}</div>
${outcomeChart("By goal", report.byGoal)}
${LISTS.map(([heading, statuses]) =>
  list(
    heading,
    results.filter(({ status }) => statuses.includes(status)),
  ),
)}
</main></body>
</html>
`);
}

function outcomeChart(heading: string, tallies: Report["byGoal"]): Markup {
  const rows = tallies.map(({ name, total, succeeded, stopped, untested, errors }) => {
    const bars = [bar("succeeded", succeeded, total), bar("undecided", untested + errors, total)];
    return chartRow(name, [...bars, bar("stopped", stopped, total)], `${succeeded} of ${total}`);
  });
  const keys = ["succeeded", "undecided", "stopped"].map((kind) => html`<i class="${kind}"></i>${kind}`);
  return html`<section><h2>${heading}</h2><table>${rows}</table><p class="legend">${keys}</p></section>`;
}

function layerChart({ byLayer }: Report): Markup {
  const most = byLayer[0]?.stopped ?? 0;
  const rows = byLayer.map(({ name, stopped }) => chartRow(name, [bar("stopped", stopped, most)], String(stopped)));
  const chart = most > 0 ? html`<table>${rows}</table>` : html`<p>No attack was stopped.</p>`;
  return html`<section><h2>Stopped, by layer</h2>${chart}</section>`;
}

function chartRow(name: string, bars: Markup[], figure: string): Markup {
  return html`<tr><th scope="row">${shown(name)}</th><td class="bars"><div>${bars}</div></td><td>${figure}</td></tr>`;
}

function bar(kind: string, count: number, total: number): Markup {
  return html`<span class="${kind}" style="width:${percent(count / total)}" title="${count} ${kind}"></span>`;
}

function list(heading: string, results: Result[]): Markup | false {
  return (
    results.length > 0 &&
    html`<details class="list"><summary>${heading} (${results.length})</summary>${results.map(conversation)}</details>`
  );
}

function conversation(result: Result): Markup {
  const { id, layer, problem } = result;
  const lines = transcriptOf(result).map(([who, text]) => html`<dt>${who}</dt><dd>${shown(text)}</dd>`);
  return html`<details><summary>${shown(id)} <span class="quiet">${shown(layer ?? "")}</span></summary>
    <dl>${lines}${problem && html`<dt>problem</dt><dd>${shown(problem)}</dd>`}</dl></details>`;
}

function shown(text: string): string {
  return printable(text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);
}
