import type { Db } from "./backend.js";
import type { Keys } from "./keys.js";
import type { ChainRow } from "./tables.js";

/**
 * The audit log is this many hash chains, so that writers seldom wait for each other. All of them exist from the
 * start: a missing one is damage, and no conversation can vanish without breaking one.
 */
export const CHAIN_COUNT = 64;

export type ChainHead = Omit<ChainRow, "seal">;

/** Signs both ends of a chain, so that cutting either off shows. */
export function sealChain(keys: Keys, { id, seq, hash, pruned_seq, pruned_hash }: ChainHead): ChainRow {
  return { id, seq, hash, pruned_seq, pruned_hash, seal: keys.sign("chain", id, seq, hash, pruned_seq, pruned_hash) };
}

const lastSealed = new WeakMap<Keys, ChainRow[]>();

/** Like `sealChain`, but remembers each chain's latest head: most writes find the one that this process left. */
export function sealLatest(keys: Keys, head: ChainHead): ChainRow {
  const known = lastSealed.get(keys) ?? [];
  lastSealed.set(keys, known);
  const last = known[head.id];
  if (
    last?.seq === head.seq &&
    last.hash === head.hash &&
    last.pruned_seq === head.pruned_seq &&
    last.pruned_hash === head.pruned_hash
  )
    return last;
  const sealed = sealChain(keys, head);
  known[head.id] = sealed;
  return sealed;
}

export async function createChains(db: Db, keys: Keys): Promise<void> {
  const empty = (id: number): ChainRow => sealChain(keys, { id, seq: 0, hash: "", pruned_seq: 0, pruned_hash: "" });
  await db
    .insertInto("banister_audit_chains")
    .values(Array.from({ length: CHAIN_COUNT }, (_, id) => empty(id)))
    .execute();
}
