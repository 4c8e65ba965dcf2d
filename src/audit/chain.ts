import { GuardError } from "../core/errors.js";
import type { Db } from "../store/backend.js";
import { CHAIN_COUNT, type ChainHead, sealLatest } from "../store/chains.js";
import type { Keys } from "../store/keys.js";
import { columns, locking, preparedQuery, preparedWrite } from "../store/prepared.js";
import type { ChainRow, EventRow } from "../store/tables.js";
import type { NewEvent } from "./event.js";

type Content = Pick<EventRow, "conversation" | "user_id" | "action" | "body">;
type Link = Pick<EventRow, "chain" | "seq" | "at" | "type" | "digest">;

const selectChain = preparedQuery((db, { id }: { id: number }) =>
  locking(db, db.selectFrom("banister_audit_chains").selectAll().where("id", "=", id)),
);
const updateChain = preparedWrite((db, head: ChainRow) =>
  db
    .updateTable("banister_audit_chains")
    .set(columns(head, ["seq", "hash", "pruned_seq", "pruned_hash", "seal"]))
    .where("id", "=", head.id),
);
const insertEvent = preparedWrite((db, row: Content & Link & { hash: string }) =>
  db
    .insertInto("banister_audit_events")
    .values(
      columns(row, ["chain", "seq", "at", "type", "conversation", "user_id", "action", "body", "digest", "hash"]),
    ),
);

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
  const [head] = await selectChain(db, { id });
  // Signing on top of a forged head would make the forgery verify.
  if (!head || sealLatest(keys, head).seal !== head.seal) {
    throw new GuardError("STORE_UNAVAILABLE", {
      problem: `The head of audit chain ${id} is missing or was changed.`,
      nextStep: "Run `banister audit verify`, then restore the store from a backup.",
    });
  }
  return head;
}

export function saveChain(db: Db, keys: Keys, head: ChainHead): void {
  updateChain(db, sealLatest(keys, head));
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
  for (const { type, action = null, data } of events) {
    const body = JSON.stringify(data);
    const { conversation, user_id } = owner;
    const row = {
      chain: head.id,
      seq: ++head.seq,
      at,
      type,
      conversation,
      user_id,
      action,
      body,
      digest: "",
      hash: "",
    };
    row.digest = digestOf(keys, row);
    row.hash = hashOf(keys, head.hash, row);
    head.hash = row.hash;
    insertEvent(db, row);
  }
  saveChain(db, keys, head);
}

function chainOf(conversation: string): number {
  let hash = 0;
  for (let index = 0; index < conversation.length; index++)
    hash = (hash * 31 + conversation.charCodeAt(index)) % 65_521;
  return hash % CHAIN_COUNT;
}
