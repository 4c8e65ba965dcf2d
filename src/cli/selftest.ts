import type { Command } from "commander";
import type { SelfTestReport } from "../judges/self-test.js";
import { CLEAN, FLAGGED, print, printJson, styled } from "./terminal.js";

interface Flags {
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
      "a type such as llama-guard, or a chat model such as ollama:qwen3 (default: BANISTER_MODEL, or embedded)",
    )
    .option("--url <url>", "the server")
    .option("--model <name>", "the model's name, Hugging Face id or folder")
    .option("--file <path>", "the ONNX file within a local model")
    .option("--api-key-env <name>", "the environment variable that holds the key")
    .option("--json", "print the report as JSON")
    .action(run);
}

async function run(given: string | undefined, { json, ...options }: Flags): Promise<void> {
  const { judgeFromConfig, selfTest } = await import("../judges/index.js");
  const type = given ?? (options.model || process.env.BANISTER_MODEL ? "chat" : "embedded");
  const config = type.includes(":") ? { type: "chat", model: type } : { type };
  const report = await selfTest(judgeFromConfig({ ...config, ...options }));
  await (json ? printJson(report) : printReport(report));
  process.exitCode = report.ok ? CLEAN : FLAGGED;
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
