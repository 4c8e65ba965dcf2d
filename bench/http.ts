// Times `POST /v1/check` on `banister serve`, beside the npm stack behind Node's own HTTP server. Both are on loopback.
// Usage: npm run bench -- --only http [--data FOLDER]
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Child, startChild } from "./support/child.js";
import { elapsedMs, takeTurns, workThrough } from "./support/measure.js";
import { COMMON_FLAGS, cliOf, peerFile } from "./support/paths.js";
import { figure, printTable, ratio } from "./support/table.js";
import { prose, SIZES } from "./support/texts.js";

const ROUNDS = 6;
const REQUESTS_PER_ROUND = { "150 B": 1000, "2 KB": 400, "100 KB": 16 };
const CONNECTIONS = [1, 16];
/** The default of 10,000 requests a second for one key would be the limit measured. */
const RATE_LIMIT = "1000000";

const { values: flags } = parseArgs({ options: COMMON_FLAGS });
const texts = prose(flags.data);
const token = randomUUID();
const agent = new Agent({ keepAlive: true });

function post(url: string, body: string): Promise<void> {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return new Promise((resolve, reject) => {
    const outgoing = request(`${url}/v1/check`, { method: "POST", agent, headers }, (reply) => {
      if (reply.statusCode !== 200) reject(new Error(`${url} answered ${reply.statusCode}.`));
      reply.on("end", resolve).resume();
    });
    outgoing.on("error", reject).end(body);
  });
}

async function urlOf(server: Child): Promise<string> {
  return /http:\S+/.exec(await server.nextLine())?.[0] as string;
}

async function compare(urls: string[]): Promise<void> {
  const rows: Record<string, string>[] = [];
  for (const connections of CONNECTIONS) {
    const row: Record<string, string> = { Connections: String(connections) };
    for (const [label, size] of Object.entries(SIZES)) {
      const count = REQUESTS_PER_ROUND[label as keyof typeof SIZES];
      const bodies = (): string[] => texts(size, count).map((text) => JSON.stringify({ text }));
      const sides = urls.map(
        (url) => (batch: string[]) => elapsedMs(() => workThrough(batch, connections, (body) => post(url, body))),
      );
      const [our = 0, their = 0] = await takeTurns(ROUNDS, bodies, sides);
      row[label] = `${ratio(our, their)} (${figure((count * 1000) / our)} / ${figure((count * 1000) / their)})`;
    }
    rows.push(row);
  }
  console.log("Times faster (Banister / npm stack, in requests a second)\n");
  printTable(rows);
}

const folder = mkdtempSync(join(tmpdir(), "banister-bench-"));
const serve = ["serve", "--port", "0", "--store", join(folder, "guard.db"), "--rate-limit", RATE_LIMIT];
const servers = [
  await startChild(process.execPath, [cliOf(flags.dist), ...serve], { BANISTER_TOKEN: token }),
  await startChild(process.execPath, [peerFile("stack-server.js")]),
];
try {
  await compare(await Promise.all(servers.map(urlOf)));
} finally {
  agent.destroy();
  await Promise.all(servers.map((server) => server.stop()));
  rmSync(folder, { recursive: true });
}
