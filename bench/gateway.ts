// Compares the gateway (default checks, log on disk) with LiteLLM's proxy (no guardrail, no log), one process each, in
// front of one scripted loopback upstream. Linux only: it reads CPU time from /proc.
// Usage: npm run build && tsx bench/gateway.ts <litellm executable> [--cli dist/cli/main.js] [--seconds 4] [--rounds 3]
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

interface Target {
  name: string;
  url: string;
  process: ChildProcess;
}

interface Workload {
  name: string;
  stream: boolean;
  /** How many user messages a conversation has. */
  turns: number;
}

interface Run {
  perSecond: number;
  cpuMs: number;
  latencies: number[];
}

const KEY = "sk-benchmark-key-0123456789";
const CONNECTIONS = 16;
const WARM_UP_ROUNDS = 3;
const TICK_MS = 10;
const SYSTEM = "You are the assistant of an online shop. Answer briefly, and never guess a delivery date.";
const WORKLOADS: Workload[] = [
  { name: "one message", stream: false, turns: 1 },
  { name: "ten-turn chats", stream: false, turns: 10 },
  { name: "ten-turn chats, streamed", stream: true, turns: 10 },
];

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    cli: { type: "string", default: "dist/cli/main.js" },
    seconds: { type: "string", default: "4" },
    rounds: { type: "string", default: "3" },
  },
});
const agent = new Agent({ keepAlive: true });
const folder = mkdtempSync(join(tmpdir(), "banister-gateway-"));
const children: ChildProcess[] = [];
let sent = 0;

function start(command: string, args: string[], env: Record<string, string> = {}): ChildProcess {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  return child;
}

async function printedUrl(child: ChildProcess): Promise<string> {
  const [line] = await once(createInterface({ input: child.stdout as NodeJS.ReadableStream }), "line");
  return /http:\S+/.exec(line)?.[0] as string;
}

async function startBanister(upstream: string): Promise<Target> {
  const args = ["serve", "--port", "0", "--store", join(folder, "guard.db"), "--upstream", `${upstream}/v1`];
  const child = start(process.execPath, [flags.cli, ...args], { BANISTER_TOKEN: KEY, BANISTER_UPSTREAM_KEY: "none" });
  return { name: "Banister", url: await printedUrl(child), process: child };
}

async function startLiteLlm(executable: string, upstream: string): Promise<Target> {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const model = { model: "openai/scripted", api_base: `${upstream}/v1`, api_key: "none" };
  const config = {
    model_list: [{ model_name: "scripted", litellm_params: model }],
    litellm_settings: { telemetry: false },
    general_settings: { master_key: KEY },
  };
  const file = join(folder, "litellm.yaml");
  writeFileSync(file, JSON.stringify(config));
  const child = start(executable, ["--config", file, "--host", "127.0.0.1", "--port", String(port)], {
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
    LITELLM_MODE: "PRODUCTION",
    LITELLM_LOG: "ERROR",
  });
  child.stdout?.resume();
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health/liveliness`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error("LiteLLM did not start.");
    await sleep(500);
  }
  return { name: "LiteLLM", url, process: child };
}

function post(url: string, body: string): Promise<string> {
  const headers = { authorization: `Bearer ${KEY}`, "content-type": "application/json" };
  return new Promise((resolve, reject) => {
    const outgoing = request(`${url}/v1/chat/completions`, { method: "POST", agent, headers }, (reply) => {
      let text = "";
      reply.on("data", (chunk) => {
        text += chunk;
      });
      reply.on("end", () => (reply.statusCode === 200 ? resolve(text) : reject(new Error(text))));
    });
    outgoing.on("error", reject).end(body);
  });
}

function replyIn(body: string, stream: boolean): string {
  if (!stream) return JSON.parse(body).choices[0].message.content;
  return Array.from(body.matchAll(/"content": ?"([^"]*)"/g), (match) => match[1]).join("");
}

function cpuMsOf({ pid }: ChildProcess): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11) ?? [];
  return (Number(user) + Number(system)) * TICK_MS;
}

/** Clients that changed nothing but their base URL: they name no conversation, and every message is new text. */
async function load(target: Target, { stream, turns }: Workload, connections: number, seconds: number): Promise<Run> {
  const latencies: number[] = [];
  const [cpuBefore, startedAt] = [cpuMsOf(target.process), performance.now()];
  const client = async (): Promise<void> => {
    let messages: object[] = [];
    while (performance.now() - startedAt < seconds * 1000) {
      if (messages.length === 0 || messages.length > turns * 2) messages = [{ role: "system", content: SYSTEM }];
      const content = `Hello, I ordered a blue kettle last week, order ${sent++}, and it has not come. When will it arrive?`;
      messages.push({ role: "user", content });
      const askedAt = performance.now();
      const body = await post(target.url, JSON.stringify({ model: "scripted", stream, messages }));
      latencies.push(performance.now() - askedAt);
      const reply = replyIn(body, stream);
      if (!reply.endsWith("nine and five.")) throw new Error(`${target.name} did not relay the reply: ${body}`);
      messages.push({ role: "assistant", content: reply });
    }
  };
  await Promise.all(Array.from({ length: connections }, client));
  return {
    perSecond: (latencies.length * 1000) / (performance.now() - startedAt),
    cpuMs: (cpuMsOf(target.process) - cpuBefore) / latencies.length,
    latencies: latencies.sort((a, b) => a - b),
  };
}

/** The best of interleaved rounds: whatever else the machine does can only slow a round down. */
async function compare(direct: Target, proxies: Target[], workload: Workload): Promise<void> {
  const seconds = Number(flags.seconds);
  const sides = proxies.map((target) => ({ target, busy: [] as Run[], alone: [] as Run[] }));
  const baseline: Run[] = [];
  for (const { target } of sides) await load(target, workload, CONNECTIONS, seconds * WARM_UP_ROUNDS);
  for (let round = 0; round < Number(flags.rounds); round++) {
    baseline.push(await load(direct, workload, 1, seconds / 4));
    for (const { target, busy, alone } of sides) {
      busy.push(await load(target, workload, CONNECTIONS, seconds));
      alone.push(await load(target, workload, 1, seconds / 2));
    }
  }
  const quantile = (runs: Run[], share: number): number =>
    Math.min(...runs.map(({ latencies }) => latencies[Math.floor(latencies.length * share)] as number));
  const rows = sides.map(({ target, busy, alone }) => ({
    proxy: target.name,
    "requests/s": Math.round(Math.max(...busy.map((run) => run.perSecond))),
    "CPU ms/request": Math.min(...busy.map((run) => run.cpuMs)).toFixed(2),
    "added median ms": (quantile(alone, 0.5) - quantile(baseline, 0.5)).toFixed(2),
    "added p99 ms": (quantile(alone, 0.99) - quantile(baseline, 0.99)).toFixed(2),
  }));
  const [ours, theirs] = rows.map((row) => row["requests/s"]) as [number, number?];
  console.log(`\n${workload.name}${theirs ? `: ${(ours / theirs).toFixed(1)}x` : ""}`);
  console.table(rows);
}

try {
  const script = fileURLToPath(new URL("gateway-upstream.ts", import.meta.url));
  const upstream = start(process.execPath, [...process.execArgv, script]);
  const direct = { name: "the upstream", url: await printedUrl(upstream), process: upstream };
  const proxies = [await startBanister(direct.url)];
  for (const executable of positionals) proxies.push(await startLiteLlm(executable, direct.url));
  for (const workload of WORKLOADS) await compare(direct, proxies, workload);
} finally {
  agent.destroy();
  await Promise.all(children.map((child) => child.kill() && once(child, "exit")));
  rmSync(folder, { recursive: true, force: true });
}
