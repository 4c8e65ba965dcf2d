import { sql } from "kysely";
import { GuardError } from "../core/errors.js";
import { assertKnownKeys, assertOneOf, assertPositive } from "../core/options.js";
import type { Store } from "../store/store.js";
import { type AuditEvent, EVENT_TYPES, type EventType } from "./event.js";

/** Every given field must match. */
export interface AuditQuery {
  conversation?: string;
  user?: string;
  type?: EventType;
  action?: string;
  /** Found anywhere in the entry's masked data, in any letter case. */
  text?: string;
  since?: Date;
  until?: Date;
  /** Continues past the entry with this id. */
  after?: number;
  newestFirst?: boolean;
  /** Default: every match. */
  limit?: number;
}

const QUERY_KEYS = [
  "conversation",
  "user",
  "type",
  "action",
  "text",
  "since",
  "until",
  "after",
  "newestFirst",
  "limit",
];
const PAGE_SIZE = 500;

/** The matching entries, read a page at a time. */
export async function* readEvents(store: Store, query: AuditQuery = {}): AsyncGenerator<AuditEvent> {
  assertQuery(query);
  let { after, limit: wanted = Infinity } = query;
  while (wanted > 0) {
    const size = Math.ceil(Math.min(wanted, PAGE_SIZE));
    const page = await readPage(store, query, after, size);
    yield* page;
    if (page.length < size) return;
    after = page.at(-1)?.id;
    wanted -= size;
  }
}

function assertQuery(query: AuditQuery): void {
  assertKnownKeys("An audit query", query, QUERY_KEYS);
  assertOneOf("`type`", query.type, EVENT_TYPES);
  assertPositive("`limit`", query.limit);
  if ([query.since, query.until].some((date) => date !== undefined && !(date instanceof Date && date.getTime() >= 0))) {
    throw new GuardError("INVALID_INPUT", {
      problem: "`since` and `until` must be valid dates.",
      nextStep: "Pass a Date.",
    });
  }
}

async function readPage(
  store: Store,
  query: AuditQuery,
  after: number | undefined,
  size: number,
): Promise<AuditEvent[]> {
  const { conversation, user, type, action, text, since, until, newestFirst } = query;
  const rows = await store.run("read", (db) => {
    let select = db.selectFrom("banister_audit_events").selectAll();
    if (conversation !== undefined) select = select.where("conversation", "=", conversation);
    if (user !== undefined) select = select.where("user_id", "=", user);
    if (type !== undefined) select = select.where("type", "=", type);
    if (action !== undefined) select = select.where("action", "=", action);
    if (since !== undefined) select = select.where("at", ">=", since.getTime());
    if (until !== undefined) select = select.where("at", "<", until.getTime());
    if (text !== undefined)
      select = select.where(sql<boolean>`lower(body) like lower(${likePattern(text)}) escape '!'`);
    if (after !== undefined) select = select.where("id", newestFirst ? "<" : ">", after);
    return select
      .orderBy("id", newestFirst ? "desc" : "asc")
      .limit(size)
      .execute();
  });
  return rows.map(({ id, at, type, conversation, user_id, action, body, chain, seq, hash }) => ({
    id,
    at: new Date(at).toISOString(),
    type: type as EventType,
    ...(conversation !== null && { conversation }),
    ...(user_id !== null && { user: user_id }),
    ...(action !== null && { action }),
    ...(body === null ? { data: {}, erased: true as const } : { data: JSON.parse(body) }),
    chain,
    seq,
    hash,
  }));
}

/** The body is JSON, so the text is looked for as JSON spells it. */
function likePattern(text: string): string {
  return `%${JSON.stringify(text).slice(1, -1).replace(/[!%_]/g, "!$&")}%`;
}
