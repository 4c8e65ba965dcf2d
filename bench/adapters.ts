// The CPU time that each framework adapter and `guardFetch` add to one message, with a SQLite file as the store and the
// log on. A message takes two model calls and one tool call.
// Usage: npm run bench -- --only adapters [--data FOLDER]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Client, frameworks, REPLY, scene, TOOLS } from "./support/frameworks.js";
import { cpuMs, takeTurns } from "./support/measure.js";
import { COMMON_FLAGS, entryOf, type Library } from "./support/paths.js";
import { figure, printTable } from "./support/table.js";
import { prose, SIZES } from "./support/texts.js";

const QUESTION = "What does the page about deliveries say?";
const CASES = [
  { name: "A result of 150 B", rounds: 300, page: SIZES["150 B"] },
  { name: "A result of 100 KB", rounds: 15, page: SIZES["100 KB"] },
  { name: "A message of 100 KB", rounds: 15, page: SIZES["150 B"], message: SIZES["100 KB"] },
  { name: "After 200 messages", rounds: 15, page: SIZES["150 B"], earlier: 200 },
];

const { values: flags } = parseArgs({ options: { ...COMMON_FLAGS, door: { type: "string", default: "" } } });
const { createGuard, injection, moderation, pii }: Library = await import(entryOf(flags.dist));
const texts = prose(flags.data);
const folder = mkdtempSync(join(tmpdir(), "banister-bench-"));
// A flag on a passage sent as a message must not spare Banister the rest of the work.
const input = [pii(), injection({ observe: true }), moderation({ observe: true })];
const guard = createGuard({ store: join(folder, "guard.db"), tools: TOOLS, input });

async function say(client: Client, message: string): Promise<void> {
  const reply = await client(message);
  if (reply !== REPLY) throw new Error(`The reply was: ${reply}`);
}

async function timeCase(sides: (() => Client)[], given: (typeof CASES)[number]): Promise<number[]> {
  const next = (): string => {
    [scene.page = ""] = texts(given.page, 1);
    return given.message ? (texts(given.message, 1)[0] as string) : QUESTION;
  };
  const lasting = given.earlier ? sides.map((open) => open()) : [];
  for (const client of lasting) for (let said = 0; said < (given.earlier ?? 0); said++) await say(client, next());
  const timed = sides.map((open, index) => (message: string) => cpuMs(() => say(lasting[index] ?? open(), message)));
  return takeTurns(given.rounds, next, timed);
}

try {
  const rows: Record<string, string>[] = [];
  for (const { name, bare, guarded, peer } of await frameworks(flags.dist, guard)) {
    for (const each of name.includes(flags.door) ? CASES : []) {
      const [alone = 0, our = 0, their] = await timeCase([bare, guarded, ...(peer ? [peer] : [])], each);
      const added = (ms: number): string => `${ms < alone ? "" : "+"}${figure(ms - alone)}`;
      rows.push({
        Door: name,
        Case: each.name,
        "Bare, ms": figure(alone),
        Banister: added(our),
        "Peer, personal data only": their === undefined ? "" : added(their),
      });
    }
  }
  printTable(rows);
} finally {
  await guard.close();
  rmSync(folder, { recursive: true });
}
