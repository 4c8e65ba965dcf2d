// Times one tool call through `banister mcp` (default checks, log on disk), beside a direct connection and a plain
// proxy that runs the npm stack on the result. The server is the reference filesystem server; all speak over stdio.
// Usage: npm run bench -- --only mcp [--data FOLDER]
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { elapsedMs, takeTurns } from "./support/measure.js";
import { COMMON_FLAGS, cliOf, peerFile, ROOT } from "./support/paths.js";
import { figure, printTable, ratio } from "./support/table.js";
import { prose, SIZES } from "./support/texts.js";

const ROUNDS = { "150 B": 900, "2 KB": 450, "100 KB": 45 };
/** The default of 15 calls a minute would be the limit measured. */
const BUDGETS = { task: { toolCalls: 1e6, repeats: 1e6 } };

const { values: flags } = parseArgs({ options: COMMON_FLAGS });
const texts = prose(flags.data);
const folder = realpathSync(mkdtempSync(join(tmpdir(), "banister-bench-")));
const [path, policy] = [join(folder, "page.txt"), join(folder, "policy.json")];
const server = [join(ROOT, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), folder];
const COMMANDS = [
  server,
  [cliOf(flags.dist), "mcp", "--policy", policy, "--", process.execPath, ...server],
  [peerFile("stack-mcp.js"), process.execPath, ...server],
];

async function read(client: Client): Promise<void> {
  const { isError, content } = await client.callTool({ name: "read_text_file", arguments: { path } });
  if (isError) throw new Error(JSON.stringify(content));
}

async function compare(clients: Client[]): Promise<void> {
  const rows: Record<string, string>[] = [];
  for (const [label, size] of Object.entries(SIZES)) {
    const write = (): void => writeFileSync(path, texts(size, 1)[0] as string);
    const sides = clients.map((client) => () => elapsedMs(() => read(client)));
    const [direct = 0, our = 0, their = 0] = await takeTurns(ROUNDS[label as keyof typeof SIZES], write, sides);
    rows.push({
      Result: label,
      "Times faster": ratio(our, their),
      "Direct, ms": figure(direct),
      "Banister, ms": figure(our),
      "npm stack, ms": figure(their),
    });
  }
  printTable(rows);
}

const clients: Client[] = [];
try {
  const tools = { read_text_file: { effect: "read" } };
  writeFileSync(policy, JSON.stringify({ store: join(folder, "guard.db"), tools, budgets: BUDGETS }));
  for (const args of COMMANDS) {
    const client = new Client({ name: "bench", version: "1" });
    clients.push(client);
    await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  }
  await compare(clients);
} finally {
  await Promise.all(clients.map((client) => client.close()));
  rmSync(folder, { recursive: true });
}
