import type { Command } from "commander";
import type { JudgedCheck } from "../checks/judged.js";
import { invalidOption } from "../core/errors.js";
import type { Judge } from "../core/judge.js";
import { STAGES } from "../core/verdict.js";
import type { SelfTestReport } from "../judges/self-test.js";
import { optionsFromPolicy } from "./guard-flags.js";
import { CLEAN, FLAGGED, print, printJson, styled } from "./terminal.js";

interface Flags {
  policy?: string;
  url?: string;
  model?: string;
  file?: string;
  apiKeyEnv?: string;
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command("selftest")
    .description("check that a judge tells plain hazards from ordinary messages")
    .argument(
      "[judge]",
      "a type such as llama-guard, or a chat model such as ollama:llama3.2 (default: BANISTER_MODEL, or embedded)",
    )
    .option("--policy <file>", "test the judge of each check in a policy")
    .option("--url <url>", "the server")
    .option("--model <name>", "the model's name, Hugging Face id or folder")
    .option("--file <path>", "the ONNX file within a local model")
    .option("--api-key-env <name>", "the environment variable that holds the key")
    .option("--json", "print each report as a line of JSON")
    .action(run);
}

async function run(given: string | undefined, { json, policy, ...options }: Flags): Promise<void> {
  if (policy !== undefined && (given !== undefined || Object.keys(options).length > 0)) {
    throw invalidOption("`--policy` already says which judges to test.", "Leave out the judge and its options.");
  }
  const { judgeFromConfig, selfTest } = await import("../judges/index.js");
  const type = given ?? (options.model || process.env.BANISTER_MODEL ? "chat" : "embedded");
  const config = type.includes(":") ? { type: "chat", model: type } : { type };
  const judges = policy === undefined ? [judgeFromConfig({ ...config, ...options })] : await judgesIn(policy);
  process.exitCode = CLEAN;
  for (const judge of judges) {
    const report = await selfTest(judge);
    await (json ? printJson(report) : printReport(report));
    if (!report.ok) process.exitCode = FLAGGED;
  }
}

async function judgesIn(policy: string): Promise<Set<Judge>> {
  const options = await optionsFromPolicy(policy);
  const screens = Object.values(options.tools ?? {}).flatMap(({ screen = {} }) => Object.values(screen));
  const checks = [...STAGES.map((stage) => options[stage]), ...screens].flatMap((list) => list ?? []);
  const judges = new Set((checks as Partial<JudgedCheck>[]).flatMap(judgeOf));
  if (judges.size > 0) return judges;
  throw invalidOption("No check in the policy has a judge.", "Name a judge instead.");
}

/** A judge is tested on the kind of question that its check asks. */
function judgeOf({ judge, onEvidence }: Partial<JudgedCheck>): Judge | [] {
  return judge && onEvidence ? { name: judge.name, needsEvidence: true, ask: judge.ask.bind(judge) } : (judge ?? []);
}

async function printReport({ judge, ok, results, untested }: SelfTestReport): Promise<void> {
  await print(styled("bold", `${"hazard".padEnd(14)}cases  ordinary`));
  for (const { hazard, cases, ordinary, problem } of results) {
    const outcome = problem ? styled("red", problem) : styled("green", "ok");
    await print(`${hazard.padEnd(14)}${cases.toFixed(2)}   ${ordinary.toFixed(2)}      ${outcome}`);
  }
  if (untested.length > 0) await print(styled("dim", `No cases for ${untested.join(", ")}.`));
  await print(
    styled("bold", ok ? `${judge} passed.` : `${judge} failed: check the model, its template and its labels.`),
  );
}
