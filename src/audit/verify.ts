import type { Selectable } from "kysely";
import { CHAIN_COUNT, sealChain } from "../store/chains.js";
import type { Keys } from "../store/keys.js";
import type { Store } from "../store/store.js";
import type { ChainRow, EventRow } from "../store/tables.js";
import { digestOf, erasureOf, hashOf } from "./chain.js";

export interface Verification {
  ok: boolean;
  /** How many entries were found sound. */
  events: number;
  /** The first fault in each damaged chain. */
  problems: string[];
}

const PAGE_SIZE = 1000;

/** Finds entries that were changed, removed, reordered or added by anyone without the key. */
export async function verifyLog(store: Store): Promise<Verification> {
  const result: Verification = { ok: true, events: 0, problems: [] };
  for (let chain = 0; chain < CHAIN_COUNT; chain++) {
    const { events, problem } = await verifyChain(store, chain);
    result.events += events;
    if (problem) result.problems.push(`Chain ${chain}: ${problem}`);
  }
  const stray = await store.run("read", (db) =>
    db
      .selectFrom("banister_audit_events as event")
      .leftJoin("banister_audit_chains as head", "head.id", "event.chain")
      .select("event.id")
      .where((eb) =>
        eb.or([
          eb("head.id", "is", null),
          eb("event.seq", ">", eb.ref("head.seq")),
          eb("event.seq", "<=", eb.ref("head.pruned_seq")),
        ]),
      )
      .limit(1)
      .executeTakeFirst(),
  );
  if (stray) result.problems.push(`Entry ${stray.id} belongs to no chain.`);
  return { ...result, ok: result.problems.length === 0 };
}

async function verifyChain(store: Store, chain: number): Promise<{ events: number; problem?: string | undefined }> {
  const readHead = (): Promise<ChainRow | undefined> =>
    store.run("read", (db) =>
      db.selectFrom("banister_audit_chains").selectAll().where("id", "=", chain).executeTakeFirst(),
    );
  // The head is read first, so entries written during the check are simply not part of it.
  const head = await readHead();
  if (!head || sealChain(store.keys, head).seal !== head.seal)
    return { events: 0, problem: "its head is missing or was changed." };
  const sound = { events: 0 };
  const problem = await findFault(store, head, sound);
  const prunedMeanwhile = problem && (await readHead())?.pruned_seq !== head.pruned_seq;
  return prunedMeanwhile ? verifyChain(store, chain) : { ...sound, problem };
}

async function findFault(store: Store, head: ChainRow, sound: { events: number }): Promise<string | undefined> {
  let { pruned_seq: seq, pruned_hash: hash } = head;
  while (seq < head.seq) {
    const page = await store.run("read", (db) =>
      db
        .selectFrom("banister_audit_events")
        .selectAll()
        .where("chain", "=", head.id)
        .where("seq", ">", seq)
        .where("seq", "<=", head.seq)
        .orderBy("seq")
        .limit(PAGE_SIZE)
        .execute(),
    );
    if (page.length === 0) return `its last ${head.seq - seq} entries are missing.`;
    for (const row of page) {
      if (row.seq !== ++seq) return `an entry is missing before entry ${row.id}.`;
      if (row.hash !== hashOf(store.keys, hash, row) || !hasItsContent(store.keys, row))
        return `entry ${row.id} was changed.`;
      hash = row.hash;
      sound.events++;
    }
  }
  return hash === head.hash ? undefined : "it does not end at its head.";
}

function hasItsContent(keys: Keys, row: Selectable<EventRow>): boolean {
  if (row.body !== null) return row.digest === digestOf(keys, row);
  return (
    row.erasure === erasureOf(keys, row.hash) && [row.conversation, row.user_id, row.action].every((v) => v === null)
  );
}
