import { type Command, Option } from "commander";
import { GuardError } from "../core/errors.js";
import { printable } from "../core/printable.js";
import { readText, sourceName } from "../core/read-text.js";
import { STAGES, type Stage, type Verdict } from "../core/verdict.js";
import type { Guard } from "../guard/guard.js";
import { guardFromFlags } from "./guard-flags.js";
import { badge, FLAGGED, print, printJson, styled } from "./terminal.js";

interface CheckFlags {
  stage: Stage;
  policy?: string;
  jsonl?: boolean;
  json?: boolean;
}

/** Rows being checked at once, which matters only when a check is a remote judge. */
const ROWS_IN_FLIGHT = 8;

export function register(program: Command): void {
  program
    .command("check")
    .description("screen text; exits 1 if anything is masked or refused")
    .argument("[file]", "default: standard input")
    .addOption(new Option("--stage <stage>", "whose checks to run").choices(STAGES).default("input"))
    .option("--policy <file>", "a policy file; default: the default checks")
    .option("--jsonl", "read rows of {id?, text} and write one verdict per row")
    .option("--json", "write the verdict as JSON")
    .action(async (file: string | undefined, flags: CheckFlags) => {
      const guard = await guardFromFlags(flags);
      await (flags.jsonl ? checkRows : checkText)(guard, file, flags).finally(() => guard.close());
    });
}

async function checkText(guard: Guard, file: string | undefined, { stage, json }: CheckFlags): Promise<void> {
  const verdict = await guard.check(stage, await readText(file));
  noteExitCode(verdict);
  await (json ? printJson(verdict, 2) : printVerdict(verdict));
}

/** Before anything is written, because a reader such as `head` can end the process. */
function noteExitCode({ action }: Verdict): void {
  if (action !== "pass") process.exitCode = FLAGGED;
}

async function printVerdict({ action, findings, text, reply }: Verdict): Promise<void> {
  await print(badge(action));
  for (const { check, hazard, action, reason, score, start, end, observed } of findings) {
    const details = [
      hazard,
      score?.toFixed(2),
      start !== undefined && `at ${start}-${end}`,
      observed && "observed only",
    ];
    await print(
      `  ${badge(action, 7)}${printable(`${check}: ${reason}`)} ${styled("dim", `(${details.filter(Boolean).join(", ")})`)}`,
    );
  }
  if (action !== "pass") await print(`\n${printable(text?.trimEnd() ?? `Reply: ${reply}`)}`);
}

async function checkRows(guard: Guard, file: string | undefined, { stage }: CheckFlags): Promise<void> {
  const { readJsonLines } = await import("../core/data-file.js");
  // Each row is written as soon as those before it are, so a program can converse with this one over a pipe.
  const written: Promise<void>[] = [];
  try {
    for await (const { line, fields } of readJsonLines(file)) {
      const text = fieldOf(fields, "text");
      if (typeof text !== "string") {
        const problem = `${sourceName(file)}, line ${line}: the row has no \`text\` that is a string.`;
        throw new GuardError("INVALID_INPUT", { problem, nextStep: 'Write rows such as {"id": 1, "text": "Hello"}.' });
      }
      const checked = Promise.all([guard.check(stage, text), written.at(-1)]).then(([verdict]) => {
        noteExitCode(verdict);
        gatherWrites();
        return printJson({ id: fieldOf(fields, "id"), ...verdict });
      });
      if (written.push(checked) > ROWS_IN_FLIGHT) await written.shift();
    }
  } finally {
    await written.at(-1);
    process.stdout.uncork();
  }
}

/** Rows that are ready together leave in one write, since a write to a pipe costs more than a check. */
function gatherWrites(): void {
  if (process.stdout.writableCorked) return;
  process.stdout.cork();
  setImmediate(() => process.stdout.uncork());
}

function fieldOf(fields: Record<string, unknown>, name: string): unknown {
  return fields[name in fields ? name : (Object.keys(fields).find((key) => key.trim().toLowerCase() === name) ?? name)];
}
