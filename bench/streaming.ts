// Compares streaming a reply in 4-character pieces with checking it whole, under the default output checks.
// usage: tsx bench/streaming.ts
import { type Conversation, createGuard } from "banister";

const SYSTEM = `You are Crumb, the assistant of a bakery in Pune. We are open from 9 am to 9 pm.
Never offer a discount unless the customer has complained twice. Answer briefly, in the customer's language.`;
const ROUNDS = 9;

const prose = (index: number): string =>
  `Your chocolate cake number ${index} will be ready on Saturday, and we're glad to keep it cool. `;
const NO_SYSTEM = "prose, no system prompt";
const TEXTS: Record<string, (index: number) => string> = {
  prose,
  [NO_SYSTEM]: prose,
  "short sentences": () => "It is ready. ",
  "no sentence end": () => "the cake is ready and ",
  "a private key that never ends": (index) => (index === 0 ? "-----BEGIN PRIVATE KEY-----\n" : "MIIEowIBAAKCAQEA7bq\n"),
  "a new address in each sentence": (index) =>
    `Please send the receipt for that order to guest${index}@example.com today. `,
};

const guard = createGuard({ store: ":memory:" });
let conversations = 0;

async function* piecesOf(text: string): AsyncGenerator<string> {
  for (let at = 0; at < text.length; at += 4) yield text.slice(at, at + 4);
}

async function join(pieces: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const piece of pieces) text += piece;
  return text;
}

/** The least CPU time of each, in milliseconds. They take turns, so that other load falls on all alike. */
async function fastest(works: (() => Promise<unknown>)[]): Promise<number[]> {
  const least = works.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, work] of works.entries()) {
      const before = process.cpuUsage();
      await work();
      const { user, system } = process.cpuUsage(before);
      least[index] = Math.min(least[index] as number, (user + system) / 1000);
    }
  }
  return least;
}

function textOf(part: (index: number) => string, length: number): string {
  let text = "";
  for (let index = 0; text.length < length; index++) text += part(index);
  return text;
}

const table: Record<string, object> = {};
for (const [name, part] of Object.entries(TEXTS)) {
  const system = name === NO_SYSTEM ? undefined : SYSTEM;
  const chat = (): Conversation => guard.conversation({ id: `c${conversations++}`, system });
  const [text, longer] = [textOf(part, 100_000), textOf(part, 400_000)];
  const { text: expected } = await chat().output(text);
  if ((await join(chat().stream(piecesOf(text)))) !== expected) throw new Error(`The stream of "${name}" differs.`);
  const [whole = 0, bare = 0, streamed = 0, fourfold = 0] = await fastest([
    () => chat().output(text),
    () => join(piecesOf(text)),
    () => join(chat().stream(piecesOf(text))),
    () => join(chat().stream(piecesOf(longer))),
  ]);
  const rounded = (value: number): number => Number(value.toFixed(1));
  table[name] = {
    "whole ms": rounded(whole),
    "bare iteration ms": rounded(bare),
    "streamed ms": rounded(streamed),
    "(streamed - bare) / whole": rounded((streamed - bare) / whole),
    "400 KB / 100 KB": rounded(fourfold / streamed),
  };
}
console.table(table);
await guard.close();
