import stableStringify from "fast-json-stable-stringify";
import type { Selectable, SelectQueryBuilder } from "kysely";
import type { Session } from "../audit/session.js";
import type { Charge } from "../budgets/ledger.js";
import type { JsonObject } from "../core/json.js";
import type { ToolFacts } from "../core/tool-facts.js";
import type { Db } from "../store/backend.js";
import type { Keys } from "../store/keys.js";
import { columns, preparedQuery, preparedWrite } from "../store/prepared.js";
import type { CallRow, CallStatus, Tables } from "../store/tables.js";
import type { Outcome } from "./outcome.js";

/** One proposed tool call and what became of it. */
export interface Call {
  conversation: string;
  id: string;
  tool: string;
  fingerprint: string;
  /** The fingerprint of the arguments once parsed, so that a stray key or a spelt-out default is no new call. */
  parsedAs?: string;
  status: CallStatus;
  /** The ticket that holds it, or whose approval let it run. */
  ticket?: string;
  /** As proposed, with real values, before any schema has converted them. */
  args: JsonObject;
  /** A reviewer's version, in the same form. */
  edited?: JsonObject;
  user?: string;
  role?: string;
  turn?: number;
  /** A tool's code made it, and that code may have read any earlier result of the turn. */
  nested?: boolean;
  /** Set when it starts to run. */
  run?: { facts: ToolFacts; key: string; holder: string; charges: Charge[]; startedAt: number; outside: boolean };
  /** While an outside caller may still hand it back: the fingerprint of the arguments that they were given. */
  offeredAs?: string;
  /** The `unknown` ticket of an identical call, behind which this one was held. */
  retryOf?: string;
  /** Its outcome was once `unknown`. */
  doubted?: boolean;
  /** For an approved call: how many messages there were before the notice of its outcome. */
  noticeAt?: number;
  /** The waiting call that this one repeated. */
  sameAs?: string;
  outcome?: Outcome;
  updatedAt?: number;
}

export function argumentsOf(call: Call): JsonObject {
  return call.edited ?? call.args;
}

export function fingerprintOf(keys: Keys, tool: string, args: JsonObject): string {
  return keys.sign("call", tool, stableStringify(args));
}

export function idempotencyKeyOf(keys: Keys, { conversation, id, fingerprint }: Call): string {
  return keys.sign("idempotency", conversation, id, fingerprint).slice(0, 32);
}

const CHANGING = ["status", "ticket", "parsed_fingerprint", "lock_key", "holder", "detail", "updated_at"] as const;

const selectById = preparedQuery((db, { conversation, id }: Pick<Call, "conversation" | "id">) =>
  callsOf(db, conversation).where("id", "=", id),
);
const selectLatestReviewed = preparedQuery(
  (db, call: Pick<Call, "conversation" | "fingerprint"> & { parsedAs: string }) =>
    callsOf(db, call.conversation)
      .where("ticket", "is not", null)
      .where((eb) => eb.or([eb("fingerprint", "=", call.fingerprint), eb("parsed_fingerprint", "=", call.parsedAs)]))
      .orderBy("updated_at", "desc")
      .limit(1),
);
const upsertCall = preparedWrite((db, row: CallRow) =>
  db
    .insertInto("banister_calls")
    .values(columns(row, ["conversation", "id", "tool", "fingerprint", ...CHANGING]))
    .onConflict((conflict) =>
      conflict
        .columns(["conversation", "id"])
        .doUpdateSet((eb) => Object.fromEntries(CHANGING.map((name) => [name, eb.ref(`excluded.${name}`)]))),
    ),
);

export async function findCall(
  { db, keys, row: { id: conversation } }: Session,
  id: string,
): Promise<Call | undefined> {
  const [row] = await selectById(db, { conversation, id });
  return row && fromRow(keys, row);
}

/** The call with this id or, if it only repeated a waiting one, that one. */
export async function findOriginal(session: Session, callId: string): Promise<Call | undefined> {
  const call = await findCall(session, callId);
  return call?.sameAs === undefined ? call : findCall(session, call.sameAs);
}

/** The latest identical call of this conversation that went to a person. */
export async function findReviewed(
  { db, keys }: Session,
  { conversation, fingerprint, parsedAs = fingerprint }: Call,
): Promise<Call | undefined> {
  const [row] = await selectLatestReviewed(db, { conversation, fingerprint, parsedAs });
  return row && fromRow(keys, row);
}

export async function findRunning({ db, keys, row: { id } }: Session, tool: string): Promise<Call[]> {
  const rows = await callsOf(db, id).where("status", "=", "running").where("tool", "=", tool).execute();
  return rows.map((row) => fromRow(keys, row));
}

export function saveCall({ db, keys }: Session, call: Call): void {
  const { conversation, id, tool, fingerprint, status, ticket = null, updatedAt: _, ...detail } = call;
  upsertCall(db, {
    conversation,
    id,
    // A model can send any name, and PostgreSQL refuses some characters.
    tool: tool.replace(/\p{Cc}/gu, "?"),
    fingerprint,
    status,
    ticket,
    parsed_fingerprint: call.parsedAs ?? null,
    lock_key: call.run?.key ?? null,
    holder: call.run?.holder ?? null,
    detail: keys.seal(detail, placeOf(call)),
    updated_at: Date.now(),
  });
}

function callsOf(db: Db, conversation: string): SelectQueryBuilder<Tables, "banister_calls", CallRow> {
  return db.selectFrom("banister_calls").selectAll().where("conversation", "=", conversation);
}

function fromRow(keys: Keys, row: Selectable<CallRow>): Call {
  const { conversation, id, tool, fingerprint, status, ticket, updated_at } = row;
  const detail = keys.open<Pick<Call, "args">>(row.detail, placeOf(row));
  return { ...detail, conversation, id, tool, fingerprint, status, ticket: ticket ?? undefined, updatedAt: updated_at };
}

/** The status is part of the seal, so that editing a row cannot turn a held call into an approved one. */
function placeOf({
  conversation,
  id,
  fingerprint,
  status,
}: Pick<Call, "conversation" | "id" | "fingerprint" | "status">): string {
  return JSON.stringify(["call", conversation, id, fingerprint, status]);
}
