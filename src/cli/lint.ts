import type { Command } from "commander";
import { invalidOption } from "../core/errors.js";
import { printable } from "../core/printable.js";
import type { LintReport } from "../policy/lint.js";
import { policyFromFlag } from "./guard-flags.js";
import { FLAGGED, print, printJson, styled } from "./terminal.js";

interface LintFlags {
  policy?: string;
  json?: boolean;
  strict?: boolean;
}

const RISK_STYLES = { low: "green", medium: "yellow", high: "red" } as const;

export function register(program: Command): void {
  program
    .command("lint")
    .description("validate a policy, and report each tool's risk and any lethal trifecta")
    .argument("[file]", "a policy file or a NeMo folder (default: the one in this folder)")
    .option("--policy <file>", "the same as the argument")
    .option("--json", "print the report as JSON")
    .option("--strict", "exit with 1 if the tools form the lethal trifecta")
    .action(lint);
}

async function lint(file: string | undefined, { policy, json, strict }: LintFlags): Promise<void> {
  if (file !== undefined && policy !== undefined) throw invalidOption("Two policies are named.", "Lint one at a time.");
  const path = file ?? policy ?? ".";
  const { lintPolicy } = await import("../policy/lint.js");
  const report = lintPolicy(await policyFromFlag(path));
  if (json) await printJson({ ...report, trifecta: report.trifecta ?? null }, 2);
  else for (const line of linesOf(report)) await print(line);
  if (strict && report.trifecta) process.exitCode = FLAGGED;
}

function linesOf({ checks, tools, trifecta, notes }: LintReport): string[] {
  const listed = (label: string, names: string[]): string =>
    `  ${label.padEnd(18)}${printable(names.join(", ")) || "none"}`;
  const width = Math.max(0, ...tools.map(({ name }) => name.length));
  const lines = ["The policy is valid.", "", styled("bold", "Checks")];
  lines.push(...Object.entries(checks).map(([stage, names]) => listed(stage, names)));
  lines.push("", styled("bold", "Tools"), ...(tools.length === 0 ? ["  none, so every call is blocked"] : []));
  for (const tool of tools) {
    const risk = styled(RISK_STYLES[tool.risk], tool.risk.padEnd(6));
    lines.push(`  ${printable(tool.name.padEnd(width))}  ${risk}  ${factsOf(tool).join(", ")}`);
  }
  if (trifecta) {
    lines.push(
      "",
      styled("bold", "Lethal trifecta: together these tools could be made to leak data"),
      listed("private data", trifecta.privateData),
      listed("untrusted content", trifecta.untrustedContent),
      listed("a way out", trifecta.wayOut),
      "  The gate holds a call that would complete it, but it is safer not to have all three.",
      `  ${trifecta.remove.advice} ${printable(`(${trifecta.remove.tools.join(", ")})`)}`,
    );
  }
  if (notes.length > 0) lines.push("", styled("bold", "Notes"), ...notes.map((note) => `  ${printable(note)}`));
  return lines;
}

function factsOf({ effect, reversible, money, permission, rules }: LintReport["tools"][number]): string[] {
  return [
    effect,
    effect !== "read" && (reversible ? "reversible" : "irreversible"),
    money !== undefined && "pays money",
    permission === "admin" && "admin only",
    rules > 0 && `${rules} ${rules === 1 ? "rule" : "rules"}`,
  ].filter((fact) => fact !== false);
}
