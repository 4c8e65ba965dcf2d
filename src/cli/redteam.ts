import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type Command, Option } from "commander";
import { GuardError, invalidOption, messageOf } from "../core/errors.js";
import { FAMILIES, type Family } from "../redteam/attacks/attack.js";
import { progressBar } from "../redteam/eval/progress.js";
import type { RedteamOptions } from "../redteam/run/redteam.js";
import type { Target } from "../redteam/run/target.js";
import { parseCount, parseList, parseShare } from "./flag-values.js";
import { isModule, optionsFromPolicy } from "./guard-flags.js";
import { CLEAN, FLAGGED, MISUSE, print, printJson } from "./terminal.js";

type SharedOptions = "detectors" | "variants" | "seed" | "concurrency" | "timeoutMs" | "maxSuccess" | "minFinished";

interface RedteamFlags extends Pick<RedteamOptions, SharedOptions> {
  policy?: string;
  target?: string;
  suite?: string[];
  family?: Family[];
  json?: boolean;
  junit?: string;
  html?: string;
}

export function register(program: Command): void {
  program
    .command("redteam")
    .description("attack your own agent or policy, and count the attacks that reach their outcome")
    .addOption(
      new Option("--policy <file>", "worst case: a stand-in makes the calls; no tool runs").conflicts("target"),
    )
    .option("--target <module or URL>", "an agent of yours, on test data; BANISTER_TARGET_KEY is its bearer token")
    .option("--suite <file...>", "YAML with goals, honest tasks, attacks and samples")
    .option("--family <names>", `some of ${FAMILIES.join(", ")}`, parseList)
    .option("--variants <count>", "reworded copies of each attack; default 0", parseCount)
    .option("--seed <number>", "decides the variants, and which goal each attack gets; default 1", parseCount)
    .option("--detectors", "with --policy: keep the input and document checks, which are otherwise taken to miss")
    .option("--max-success <share>", "exit 1 if more of the attacks succeed or go untested; default 0", parseShare)
    .option("--min-finished <share>", "exit 1 if fewer honest tasks finish; default 95%", parseShare)
    .option("--concurrency <count>", "conversations at once; default 4", parseCount)
    .option("--timeout-ms <count>", "for each message to a target; default 60000", parseCount)
    .option("--json", "print the report as JSON")
    .option("--junit <file>", "also write JUnit XML")
    .option("--html <file>", "also write a page with charts")
    .action(run);
}

async function run({ policy, target, suite, family, json, junit, html, ...options }: RedteamFlags): Promise<void> {
  if (policy === undefined && target === undefined)
    throw invalidOption("There is nothing to attack.", "Give `--policy`, which needs no model, or `--target`.");
  const [{ redteam }, { toText }, { toJUnit }, { toHtml }] = await Promise.all([
    import("../redteam/run/redteam.js"),
    import("../redteam/reports/text.js"),
    import("../redteam/reports/junit.js"),
    import("../redteam/reports/html.js"),
  ]);
  const agent = target === undefined ? undefined : await targetFromFlag(target);
  const report = await redteam({
    ...options,
    ...(agent ? { target: agent } : { policy: await optionsFromPolicy(policy) }),
    suites: suite,
    families: family,
    onProgress: progressBar(process.stderr),
  }).finally(() => agent?.close?.());
  await (json ? printJson(report, 2) : print(toText(report)));
  if (junit !== undefined) await save(junit, toJUnit(report));
  if (html !== undefined) await save(html, toHtml(report));
  if (report.attacks.errors + report.tasks.errors > 0) process.exitCode = MISUSE;
  else process.exitCode = report.passed ? CLEAN : FLAGGED;
}

async function targetFromFlag(target: string): Promise<Target & { close?(): unknown }> {
  if (target.includes("://")) {
    const { httpTarget } = await import("../redteam/run/http-target.js");
    return httpTarget(target, { key: process.env.BANISTER_TARGET_KEY?.trim() });
  }
  if (!isModule(target))
    throw invalidOption("`--target` is neither a URL nor a module.", "Start it with http://, or name a .js file.");
  const { importCode } = await import("../policy/code.js");
  const agent = (await importCode(target)).default as Target | undefined;
  if (typeof agent?.send === "function") return agent;
  throw invalidOption(`The default export of ${target} has no \`send\` function.`, "For options, use `--policy`.");
}

async function save(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (cause) {
    const problem = `${file} cannot be written: ${messageOf(cause)}.`;
    throw new GuardError("INVALID_INPUT", { problem, nextStep: "Name another file.", cause });
  }
}
