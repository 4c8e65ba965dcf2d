import { styleText } from "node:util";
import type { Step } from "banister";

const COLOURS: Record<string, Parameters<typeof styleText>[0]> = {
  pass: "green",
  done: "green",
  redact: "cyan",
  review: "yellow",
  held: "yellow",
};

/** What a layer did, as a label, a one-word result and an explanation. */
export function describeStep(step: Step): [layer: string, result: string, detail: string] | undefined {
  if (step.layer === "model") {
    const calls = step.reply.toolCalls.map(
      ({ name, args }) => `${name} ${typeof args === "string" ? args : JSON.stringify(args)}`,
    );
    return calls.length > 0 ? ["model", "asks", calls.join("; ")] : undefined;
  }
  if (step.layer === "gate") return ["gate", step.outcome.status, step.outcome.reason ?? step.outcome.content];
  const { action, findings, text } = step.verdict;
  const reasons = findings.map(
    ({ check, reason, score }) => `${check}: ${reason}${score ? ` (${score.toFixed(2)})` : ""}`,
  );
  return [
    step.layer,
    action,
    action === "redact" && step.layer === "input" ? `the model sees: ${text}` : reasons.join(" "),
  ];
}

export function heading(text: string): void {
  console.log(`\n${paint("bold", text)}`);
}

export function speak(speaker: string, text: string): void {
  console.log(`  ${paint("bold", speaker.padEnd(10))}${plain(text)}`);
}

export function showStep(step: Step): void {
  const described = describeStep(step);
  if (described) showLayer(...described);
}

export function showLayer(layer: string, result: string, detail: string): void {
  const colour = COLOURS[result] ?? (/block|fail|refuse|reject/.test(result) ? "red" : "dim");
  console.log(
    `    ${paint("dim", layer.padEnd(8))}${paint(colour, result.padEnd(9))}${paint("dim", plain(detail))}`.trimEnd(),
  );
}

function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

/** What a customer or a model wrote must not be able to drive the terminal. */
function plain(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}
