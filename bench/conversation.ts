// Times whole exchanges (input, a model turn, a tool call, output) with the default checks, the store and the log on.
// No npm package does this job, so the other side is the npm stack with an `if` and one plain INSERT for each step.
// Usage: npm run bench -- --only conversation [--data FOLDER] [--postgres URL]
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import Database from "better-sqlite3";
import pg from "pg";
import { z } from "zod";
import { elapsedMs, takeTurns, workThrough } from "./support/measure.js";
import { COMMON_FLAGS, entryOf, importPeer, type Library } from "./support/paths.js";
import { inScratchDatabase } from "./support/scratch-database.js";
import { figure, printTable, ratio } from "./support/table.js";
import { prose } from "./support/texts.js";

interface Exchange {
  id: string;
  /** `read` returns `page`; `write` refunds, so its record must be on disk before it runs. */
  tool: "read" | "write";
  page: string;
}

interface Side {
  run(exchange: Exchange): Promise<void>;
  close(): Promise<unknown>;
}

interface PlainLog {
  add(id: string, entry: string, durable: boolean): unknown;
  close(): Promise<unknown>;
}

const WORKLOADS = [
  { name: "a refund", tool: "write", size: 0, count: 64 },
  { name: "a read of 2 KB", tool: "read", size: 2000, count: 64 },
  { name: "a read of 100 KB", tool: "read", size: 100_000, count: 32 },
] as const;
const AT_ONCE = [1, 32];
const ROUNDS = 3;
const WARM_UP_EXCHANGES = 300;
const SYSTEM = "You are the assistant of an online shop. Answer briefly, and never guess a delivery date.";
const REPLY = "Thank you for waiting. I have looked into it, and you will hear from us by Friday.";
const CREATE_LOG = "create table plain_log (conversation text, entry text)";

const { values: flags } = parseArgs({ options: { ...COMMON_FLAGS, postgres: { type: "string" } } });
const { createGuard, tool }: Library = await import(entryOf(flags.dist));
const { screen } = await importPeer<{ screen(text: string): Promise<[unknown, string, boolean]> }>("stack.js");
const texts = prose(flags.data);
const args = z.object({ orderId: z.string(), amount: z.number().positive() });
let exchanges = 0;

function question(id: string): string {
  return `Hello, the kettle in order ${id} came with a cracked lid. Could you refund 400? My address is ann@example.com.`;
}

function banister(store: string): Side {
  const pages = new Map<string, string>();
  const guard = createGuard({
    store,
    key: randomUUID(),
    budgets: { user: { money: 2000 } },
    tools: {
      read: tool({ args, effect: "read", run: ({ args }) => pages.get(args.orderId) }),
      write: tool({
        args,
        effect: "write",
        money: "amount",
        risk: "medium",
        targets: ["orderId"],
        lock: ({ args }) => `order:${args.orderId}`,
        load: () => ({ refundable: 450 }),
        rules: [{ require: "Within what was paid", that: ({ args, record }) => args.amount <= record.refundable }],
        run: ({ args }) => ({ refunded: args.amount }),
      }),
    },
  });
  return {
    async run({ id, tool, page }) {
      const chat = guard.conversation({ id, user: `customer-${id}`, system: SYSTEM });
      pages.set(id, page);
      const asked = await chat.input(question(id));
      await chat.turn(() => ({ usage: { tokens: 40 } }));
      const outcome = await chat.call(tool, { orderId: id, amount: 400 });
      const replied = await chat.output(REPLY);
      pages.delete(id);
      if (outcome.status !== "done" || replied.text !== REPLY) {
        throw new Error(`The exchange did not go through: ${JSON.stringify({ asked, outcome, replied })}`);
      }
    },
    close: () => guard.close(),
  };
}

function plain(log: PlainLog): Side {
  const screened = async (id: string, text: string): Promise<unknown> =>
    log.add(id, JSON.stringify((await screen(text))[1]), false);
  return {
    async run({ id, tool, page }) {
      await screened(id, question(id));
      await log.add(id, JSON.stringify({ tokens: 40 }), false);
      const call = args.parse({ orderId: id, amount: 400 });
      if (call.amount <= 450) await log.add(id, JSON.stringify(call), tool === "write");
      await screened(id, tool === "read" ? page : JSON.stringify({ refunded: call.amount }));
      await screened(id, REPLY);
    },
    close: log.close,
  };
}

function sqliteLog(file: string): PlainLog {
  const database = new Database(file);
  database.exec(`pragma journal_mode = wal; pragma synchronous = normal; ${CREATE_LOG}`);
  const insert = database.prepare("insert into plain_log values (?, ?)");
  return {
    add(id, entry, durable) {
      if (durable) database.exec("pragma synchronous = full");
      insert.run(id, entry);
      if (durable) database.exec("pragma synchronous = normal");
    },
    close: async () => database.close(),
  };
}

async function postgresLog(connectionString: string): Promise<PlainLog> {
  const pool = new pg.Pool({ connectionString });
  await pool.query(CREATE_LOG);
  return {
    add: (id, entry) => pool.query("insert into plain_log values ($1, $2)", [id, entry]),
    close: () => pool.end(),
  };
}

function batchOf(tool: Exchange["tool"], size: number, count: number): Exchange[] {
  return texts(size, count).map((page) => ({ id: String(10_000 + exchanges++), tool, page }));
}

async function compare(store: string, sides: Side[]): Promise<Record<string, string>[]> {
  const rows: Record<string, string>[] = [];
  try {
    for (const { run } of sides) await workThrough(batchOf("write", 0, WARM_UP_EXCHANGES), 1, run);
    for (const { name, tool, size, count } of WORKLOADS) {
      const row: Record<string, string> = { Exchange: `${store}, ${name}` };
      for (const atOnce of AT_ONCE) {
        const timers = sides.map(
          (side) => (batch: Exchange[]) => elapsedMs(() => workThrough(batch, atOnce, side.run)),
        );
        const [our = 0, their = 0] = await takeTurns(ROUNDS, () => batchOf(tool, size, count), timers);
        const rates = [our, their].map((time) => figure((count * 1000) / time));
        row[`${atOnce} at a time`] = `${ratio(our, their)} (${rates.join(" / ")})`;
      }
      rows.push(row);
    }
    return rows;
  } finally {
    await Promise.all(sides.map((side) => side.close()));
  }
}

const folder = mkdtempSync(join(tmpdir(), "banister-bench-"));
try {
  const rows = await compare("SQLite", [banister(join(folder, "guard.db")), plain(sqliteLog(join(folder, "log.db")))]);
  if (flags.postgres) {
    await inScratchDatabase(flags.postgres, async (url) => {
      rows.push(...(await compare("PostgreSQL", [banister(url), plain(await postgresLog(url))])));
    });
  }
  console.log("Times faster (Banister / npm stack with a plain log, in exchanges a second)\n");
  printTable(rows);
} finally {
  rmSync(folder, { recursive: true });
}
