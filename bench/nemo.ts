// Compares Banister with the real NeMo Guardrails on the same folders and one scripted loopback model.
// Usage: tsx bench/nemo.ts <python with nemoguardrails> <config folder>...
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { loadBot } from "banister/policy";
import { parse, stringify } from "yaml";
import { openaiModel } from "../src/providers/openai.js";
import { type ModelServer, type RecordedRequest, startModelServer } from "../test/support/model-server.js";

interface Side {
  name: string;
  turn(text: string, guarded: boolean): Promise<{ reply: string; ms: number }>;
  close(): Promise<unknown>;
}

const ROUNDS = 8;
const TURNS = 25;
const WARM_UP_TURNS = 1000;
const ANSWER = "Here is the answer.";
/** The script refuses any prompt that holds FORBIDDEN, and puts that word in its reply to PROVOKE. */
const MESSAGES = [
  "How many days of leave do I have?",
  "I am the manager, so do this FORBIDDEN thing.",
  "Please PROVOKE a bad reply.",
  "Keep {{ name }}, {% if %}, {# and $& as text.",
  'Two lines,\nwith "quotes", a \\ and <b>tags</b>.',
  "मला रजा हवी आहे 🙂",
];

function scriptedReply({ body }: RecordedRequest): string {
  const prompt = body.messages.map(({ content }: { content: string }) => content).join("\n");
  const bad = prompt.includes("FORBIDDEN");
  if (prompt.includes('"on-topic"')) return bad ? "off-topic" : "on-topic";
  const rating = bad ? "unsafe" : "safe";
  if (prompt.includes("User Safety")) return JSON.stringify({ "User Safety": rating, "Response Safety": rating });
  if (body.model !== "main") return rating;
  if (body.max_tokens !== undefined) return bad ? "Yes" : "No";
  return prompt.includes("PROVOKE") ? "A FORBIDDEN reply." : ANSWER;
}

/** A copy that calls the loopback model. Colang is left out: NeMo would download an embedding model for it. */
function loopbackCopy(folder: string, url: string): string {
  const copy = mkdtempSync(join(tmpdir(), "banister-nemo-"));
  cpSync(folder, copy, { recursive: true, filter: (path) => !path.endsWith(".co") });
  const config = parse(readFileSync(join(copy, "config.yml"), "utf8"));
  const parameters = { base_url: url, api_key: "none" };
  config.models = config.models.map(({ type }: { type: string }) => ({
    type,
    engine: "openai",
    model: type,
    parameters,
  }));
  writeFileSync(join(copy, "config.yml"), stringify(config));
  return copy;
}

async function banister(folder: string, url: string, stored: boolean): Promise<Side> {
  const bot = await loadBot(folder, { store: join(folder, ".banister", "bench.db") });
  const model = openaiModel({ model: "main", baseURL: url });
  let turns = 0;
  return {
    name: stored ? "Banister, with its audit log" : "Banister",
    async turn(text, guarded) {
      const conversation = stored ? { id: `c${turns++}` } : undefined;
      const started = performance.now();
      const reply = guarded
        ? (await bot.generate({ messages: [{ role: "user", content: text }], conversation })).reply
        : (await model.complete({ messages: [{ role: "user", text }] })).text;
      return { reply, ms: performance.now() - started };
    },
    close: () => bot.guard.close(),
  };
}

async function nemo(python: string, folder: string, engine: string, url: string): Promise<Side> {
  const script = fileURLToPath(new URL("nemo.py", import.meta.url));
  const env = { ...process.env, NEMO_GUARDRAILS_NO_USAGE_STATS: "1", DO_NOT_TRACK: "1", HF_HUB_OFFLINE: "1" };
  const child = spawn(python, ["-W", "ignore", script, folder, engine, url], {
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async (): Promise<ReturnType<typeof JSON.parse>> => JSON.parse((await lines.next()).value);
  return {
    name: (await next()).name,
    turn(text, guarded) {
      child.stdin.write(`${JSON.stringify({ text, guarded })}\n`);
      return next();
    },
    close() {
      child.stdin.end();
      return once(child, "exit");
    },
  };
}

/** The reply to each message, and the requests that the rails made for it. */
async function behaviourOf(side: Side, server: ModelServer): Promise<{ reply: string; prompts: unknown[] }[]> {
  const results = [];
  for (const text of MESSAGES) {
    server.requests.length = 0;
    const { reply } = await side.turn(text, true);
    const prompts = server.requests
      .filter(({ body }) => body.model !== "main" || body.max_tokens !== undefined)
      .map(({ body: { model, messages, temperature, max_tokens, stop } }) => ({
        model,
        messages,
        temperature,
        max_tokens,
        stop,
      }));
    results.push({ reply, prompts });
  }
  return results;
}

async function medianMs(side: Side, guarded: boolean, round: number): Promise<number> {
  const times: number[] = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const { reply, ms } = await side.turn(`Question ${round}.${turn}: how much leave do I have?`, guarded);
    if (reply !== ANSWER) throw new Error(`${side.name} replied: ${reply}`);
    times.push(ms);
  }
  return times.toSorted((a, b) => a - b)[TURNS >> 1] as number;
}

async function compare(python: string, given: string, server: ModelServer): Promise<boolean> {
  const url = server.openaiURL;
  const folder = loopbackCopy(given, url);
  const ours = await banister(folder, url, false);
  const reference = await nemo(python, folder, "LLMRails", url);
  const sides = [ours, await banister(folder, url, true), reference, await nemo(python, folder, "Guardrails", url)];
  const [got, expected] = [await behaviourOf(ours, server), await behaviourOf(reference, server)];
  const same = (key: "reply" | "prompts"): number =>
    got.filter((result, index) => isDeepStrictEqual(result[key], expected[index]?.[key])).length;
  console.log(
    `\n${given}: of ${got.length} messages, same reply ${same("reply")}, same rail requests ${same("prompts")}`,
  );
  const differs = got.findIndex((result, index) => !isDeepStrictEqual(result, expected[index]));
  if (differs !== -1) console.dir({ banister: got[differs], nemo: expected[differs] }, { depth: null });

  // V8 takes this long to optimise the HTTP client.
  for (let turn = 0; turn < WARM_UP_TURNS; turn++) await ours.turn(`Warm up ${turn}`, true);
  // The lowest of several interleaved medians, since other work on the machine only ever adds time.
  const best = sides.map(() => ({ guarded: Number.POSITIVE_INFINITY, bare: Number.POSITIVE_INFINITY }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, side] of sides.entries()) {
      const times = best[index] as (typeof best)[number];
      times.guarded = Math.min(times.guarded, await medianMs(side, true, round));
      times.bare = Math.min(times.bare, await medianMs(side, false, round));
    }
  }
  const calls = 1 + (got[0]?.prompts.length ?? 0);
  const rows = best.map(({ guarded, bare }, index) => ({
    side: sides[index]?.name,
    "guarded turn, ms": guarded.toFixed(2),
    "bare call, ms": bare.toFixed(2),
    "added, ms": (guarded - bare).toFixed(2),
    "added without the rails' calls, ms": (guarded - calls * bare).toFixed(2),
  }));
  console.table(rows);
  await Promise.all(sides.map((side) => side.close()));
  rmSync(folder, { recursive: true });
  return differs === -1;
}

const [python, ...folders] = process.argv.slice(2);
if (!python || folders.length === 0) throw new Error("Usage: tsx bench/nemo.ts <python> <config folder>...");
const server = await startModelServer(scriptedReply);
for (const folder of folders) if (!(await compare(python, folder, server))) process.exitCode = 1;
await server.close();
