import { GuardError } from "../core/errors.js";
import { CHAIN_COUNT, type ChainHead, sealChain } from "../store/chains.js";
import type { Keys } from "../store/keys.js";
import type { ChainRow, Db, EventRow } from "../store/tables.js";
import type { NewEvent } from "./event.js";

type Content = Pick<EventRow, "conversation" | "user_id" | "action" | "body">;
type Link = Pick<EventRow, "chain" | "seq" | "at" | "type" | "digest">;

/** The chain covers this digest, not the content, so that content can be erased while the chain still verifies. */
export function digestOf(keys: Keys, { conversation, user_id, action, body }: Content): string {
  return keys.sign("content", conversation, user_id, action, body);
}

export function hashOf(keys: Keys, previous: string, { chain, seq, at, type, digest }: Link): string {
  return keys.sign("link", previous, chain, seq, at, type, digest);
}

export function erasureOf(keys: Keys, hash: string): string {
  return keys.sign("erased", hash);
}

/** Keeps other writers off a chain until the transaction ends. Take it after every other row lock. */
export async function lockChain(db: Db, keys: Keys, id: number): Promise<ChainRow> {
  const head = await db
    .updateTable("banister_audit_chains")
    .set({ id })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirst();
  // Signing on top of a forged head would make the forgery verify.
  if (!head || sealChain(keys, head).seal !== head.seal) {
    throw new GuardError("STORE_UNAVAILABLE", {
      problem: `The head of audit chain ${id} is missing or was changed.`,
      nextStep: "Run `banister audit verify`, then restore the store from a backup.",
    });
  }
  return head;
}

export async function saveChain(db: Db, keys: Keys, head: ChainHead): Promise<void> {
  const { id, ...values } = sealChain(keys, head);
  await db.updateTable("banister_audit_chains").set(values).where("id", "=", id).execute();
}

/** Adds entries to the log as the last step of a transaction. */
export async function appendEvents(
  db: Db,
  keys: Keys,
  owner: Pick<EventRow, "conversation" | "user_id">,
  events: readonly NewEvent[],
): Promise<void> {
  const head = await lockChain(db, keys, chainOf(owner.conversation ?? ""));
  const at = Date.now();
  const rows = events.map(({ type, action = null, data }) => {
    const content = { ...owner, action, body: JSON.stringify(data) };
    const link = { chain: head.id, seq: ++head.seq, at, type, digest: digestOf(keys, content) };
    head.hash = hashOf(keys, head.hash, link);
    return { ...content, ...link, hash: head.hash };
  });
  await db.insertInto("banister_audit_events").values(rows).execute();
  await saveChain(db, keys, head);
}

function chainOf(conversation: string): number {
  let hash = 0;
  for (let index = 0; index < conversation.length; index++)
    hash = (hash * 31 + conversation.charCodeAt(index)) % 65_521;
  return hash % CHAIN_COUNT;
}
