// Builds, installs the npm peers, and runs the speed benchmarks one after another. See docs/benchmarks.md.
import { execSync, spawnSync } from "node:child_process";
import { availableParallelism, cpus, loadavg, machine, totalmem, type } from "node:os";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { BENCHMARKS, type Given, HOW_TO_GIVE } from "./support/catalogue.js";
import { ROOT } from "./support/paths.js";
import { printTable } from "./support/table.js";

const NAMES = BENCHMARKS.map(({ name }) => name);

/** npm runs scripts in the project's folder, wherever the command was typed. */
function path(given: string): string {
  return resolve(process.env.INIT_CWD ?? ".", given);
}

function names(given: string): string[] {
  const chosen = given.split(",");
  if (chosen.some((name) => !NAMES.includes(name))) throw new InvalidArgumentError(`Choose from ${NAMES.join(", ")}.`);
  return chosen;
}

const flags = new Command("npm run bench --")
  .option("--only <names>", `some of: ${NAMES.join(", ")}`, names)
  .option("--data <folder>", "the public data sets", path)
  .option("--presidio <python>", "a Python that has Presidio", path)
  .option("--nemo <python>", "a Python that has NeMo Guardrails", path)
  .option("--litellm <executable>", "LiteLLM's proxy", path)
  .option("--postgres <url>", "a server on which a scratch database may be made and dropped")
  .option("--dist <folder>", "measure this build, and do not build", path)
  .parse()
  .opts<Partial<Given> & { only?: string[] }>();
const given: Given = { dist: join(ROOT, "dist"), ...flags };

if (!flags.dist) execSync("npm run build --silent", { cwd: ROOT, stdio: "inherit" });
execSync("npm install --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel error", {
  cwd: join(ROOT, "bench/peers"),
  stdio: "inherit",
});

const hardware = `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(`\n${hardware}, ${type()} ${machine()}, Node ${process.version}; load ${loadavg()[0]?.toFixed(1)}`);

const summary: Record<string, string>[] = [];
const wanted = new Set<keyof typeof HOW_TO_GIVE>();
for (const { name, title, needs = [], uses = {}, long, nodeFlags = [], args } of BENCHMARKS) {
  if (flags.only && !flags.only.includes(name)) continue;
  if (long && !flags.only) {
    summary.push({ Benchmark: name, Result: `left out: it takes minutes; ask for it with --only ${name}` });
    continue;
  }
  const lacking = needs.filter((flag) => !given[flag]);
  const partly = Object.entries(uses).filter(([flag]) => !given[flag as keyof Given]);
  for (const flag of [...lacking, ...partly.map(([flag]) => flag)]) wanted.add(flag as keyof typeof HOW_TO_GIVE);
  if (lacking.length > 0) {
    summary.push({ Benchmark: name, Result: `left out: no --${lacking.join(", no --")}` });
    continue;
  }

  console.log(`\n## ${name}: ${title}\n`);
  const started = performance.now();
  const command = [...nodeFlags, "--import", "tsx", `bench/${name}.ts`, ...(args?.(given) ?? [])];
  const { status } = spawnSync(process.execPath, command, { cwd: ROOT, stdio: "inherit" });
  const result = `${status === 0 ? "ran in" : "FAILED after"} ${Math.round((performance.now() - started) / 1000)} s`;
  const notes = partly.map(([flag, loss]) => `no --${flag}, so ${loss}`);
  summary.push({ Benchmark: name, Result: [result, ...notes].join("; ") });
  if (status !== 0) process.exitCode = 1;
}

console.log("\n## Summary\n");
printTable(summary);
for (const flag of wanted) console.log(`--${flag}: ${HOW_TO_GIVE[flag]}`);
