import { type Command, Option } from "commander";
import { invalidOption } from "../core/errors.js";
import { oneLine } from "../core/printable.js";
import { parsePositive } from "./flag-values.js";
import { optionsFromPolicy } from "./guard-flags.js";
import { withStoredGuard } from "./stored-guard.js";
import { badge, CLEAN, FLAGGED, print, printJson, styled } from "./terminal.js";

interface ReplayFlags {
  policy: string;
  jsonl?: boolean;
  approve?: boolean;
  audit?: boolean;
  store?: string;
  days?: number;
}

const DAY_MS = 86_400_000;

export function register(program: Command): void {
  program
    .command("replay")
    .description("show what a policy would have done to recorded runs or to the audit log; nothing executes")
    .argument("[file]", "recorded runs, one JSON object a line; default: standard input")
    .requiredOption("--policy <file>", "the policy to try")
    .option("--jsonl", "write one line of JSON per run or conversation")
    .addOption(new Option("--approve", "treat each held step as approved by a person").conflicts("audit"))
    .option("--audit", "replay the audit log, and list the decisions that change")
    .option("--store <path or URL>", "with --audit; default: the policy's, or .banister/banister.db")
    .option("--days <count>", "with --audit: how far back to go; default 7", parsePositive)
    .action((file: string | undefined, flags: ReplayFlags) => {
      if (flags.audit ? file !== undefined : flags.store !== undefined || flags.days !== undefined) {
        throw invalidOption("Replay either a file or the audit log.", "`--store` and `--days` go with `--audit`.");
      }
      return flags.audit ? replayLog(flags) : replayFile(file, flags);
    });
}

async function replayFile(file: string | undefined, { policy: path, jsonl, approve }: ReplayFlags): Promise<void> {
  const { readRuns } = await import("../redteam/replay/recorded-runs.js");
  const { replayRun } = await import("../redteam/replay/replay-run.js");
  const policy = await optionsFromPolicy(path);
  const total = { runs: 0, free: 0, pass: 0, review: 0, block: 0 };
  for await (const run of readRuns(file)) {
    const steps = await replayRun(policy, run, { approve });
    const free = steps.every(({ action }) => action === "pass");
    total.runs++;
    if (free) total.free++;
    for (const { action } of steps) total[action]++;
    if (jsonl) await printJson({ id: run.id, steps });
    else if (!free) {
      await print(styled("bold", oneLine(String(run.id), 120)));
      for (const [index, { action, reason }] of steps.entries()) {
        const step = `${index + 1}. ${run.steps[index]?.tool}: ${reason}`;
        if (action !== "pass") await print(`  ${badge(action, 7)}${oneLine(step, 400)}`);
      }
    }
  }
  if (!jsonl) {
    await print(`Runs: ${total.runs}, of which ${total.free} had no step held or blocked.`);
    await print(`Steps: ${total.pass} passed, ${total.review} held, ${total.block} blocked.`);
  }
  process.exitCode = total.free === total.runs ? CLEAN : FLAGGED;
}

async function replayLog(flags: ReplayFlags): Promise<void> {
  const { replayAudit } = await import("../redteam/replay/replay-audit.js");
  const policy = await optionsFromPolicy(flags.policy);
  const since = new Date(Math.max(0, Date.now() - (flags.days ?? 7) * DAY_MS));
  const total = { conversations: 0, decisions: 0, changed: 0, loosened: 0 };
  await withStoredGuard(flags, async (stored) => {
    for await (const { id, steps } of replayAudit(stored, policy, since)) {
      const changed = steps.filter(({ was, action }) => was !== action);
      total.conversations++;
      total.decisions += steps.length;
      total.changed += changed.length;
      total.loosened += changed.filter(({ action }) => action === "pass").length;
      if (flags.jsonl) await printJson({ id, steps });
      else if (changed.length > 0) {
        await print(styled("bold", oneLine(id, 120)));
        for (const { at, subject, was, action, reason } of changed) {
          await print(`  ${at}  ${badge(was)} → ${badge(action)}  ${oneLine(`${subject}: ${reason}`, 400)}`);
        }
      }
    }
  });
  if (!flags.jsonl) {
    await print(`Conversations: ${total.conversations}. Decisions: ${total.decisions}.`);
    await print(`Changed: ${total.changed}, of which ${total.loosened} would now pass.`);
  }
  process.exitCode = total.changed === 0 ? CLEAN : FLAGGED;
}
