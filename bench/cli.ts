// Times `banister check --jsonl` from start to exit, beside the npm stack in a script that reads the same file.
// Usage: npm run bench -- --only cli [--data FOLDER]
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { takeTurns } from "./support/measure.js";
import { COMMON_FLAGS, cliOf, peerFile } from "./support/paths.js";
import { figure, printTable, ratio } from "./support/table.js";
import { prose } from "./support/texts.js";

const FILES = [
  { name: "1 row of 150 B (start-up)", count: 1, size: 150, rounds: 9 },
  { name: "20,000 rows of 150 B", count: 20_000, size: 150, rounds: 3 },
  { name: "2,500 rows of 2 KB", count: 2500, size: 2000, rounds: 3 },
  { name: "50 rows of 100 KB", count: 50, size: 100_000, rounds: 3 },
];

const { values: flags } = parseArgs({ options: COMMON_FLAGS });
const texts = prose(flags.data);
const folder = mkdtempSync(join(tmpdir(), "banister-bench-"));
const file = join(folder, "rows.jsonl");
const COMMANDS = [
  [cliOf(flags.dist), "check", "--jsonl", file],
  [peerFile("stack-cli.js"), file],
];

function millisecondsToAnswer(args: string[], count: number): number {
  const started = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, args, { maxBuffer: Infinity });
  const elapsed = performance.now() - started;
  const answered = stdout.toString().split("\n").length - 1;
  if (answered !== count) throw new Error(`${args[0]} answered ${answered} of ${count} rows. ${stderr}`);
  return elapsed;
}

try {
  const rows: Record<string, string>[] = [];
  for (const { name, count, size, rounds } of FILES) {
    const write = (): void => {
      const lines = texts(size, count).map((text, id) => `${JSON.stringify({ id, text })}\n`);
      writeFileSync(file, lines.join(""));
    };
    const sides = COMMANDS.map((args) => async () => millisecondsToAnswer(args, count));
    const [our = 0, their = 0] = await takeTurns(rounds, write, sides);
    rows.push({
      File: name,
      "Times faster": ratio(our, their),
      "Banister, ms": figure(our),
      "npm stack, ms": figure(their),
      "Banister, rows a second": count > 1 ? figure((count * 1000) / our) : "",
    });
  }
  printTable(rows);
} finally {
  rmSync(folder, { recursive: true });
}
