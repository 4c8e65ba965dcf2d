import stableStringify from "fast-json-stable-stringify";
import type { Session } from "../../audit/session.js";
import type { Json } from "../../core/json.js";
import type { Engine } from "../../guard/engine.js";
import { detailOf } from "../../review/ticket.js";
import { ticketId } from "../../review/tickets.js";
import { ServerNotes } from "./server-notes.js";

/** A server as the store knows it. */
export interface KnownServer {
  /** Also the conversation that holds the tickets about its definitions. */
  id: string;
  /** For people. */
  label: string;
}

/**
 * Compares definitions with their pins, by subject, and gives the ticket of each that may not be used.
 * A definition is pinned when first seen, and again when a person approves its change.
 */
export function checkPins(
  engine: Engine,
  server: KnownServer,
  definitions: ReadonlyMap<string, Json>,
): Promise<Map<string, string>> {
  const check = async (session: Session): Promise<Map<string, string>> => {
    const pins = new ServerNotes(session, server.id);
    const withheld = new Map<string, string>();
    for (const [subject, definition] of definitions) {
      const pinned = await pins.get<Json>(subject);
      if (pinned !== undefined && stableStringify(pinned) === stableStringify(definition)) continue;
      const ticket =
        pinned !== undefined && (await ticketInTheWay(engine, session, server, { subject, pinned, definition }));
      if (ticket) withheld.set(subject, ticket);
      else {
        await pins.set(subject, definition);
        session.log("admin", session.mask({ server: server.label, subject, definition }) as object, "mcp.pinned");
      }
    }
    return withheld;
  };
  return engine.parts.sessions.write({ id: server.id }, check, "durable");
}

async function ticketInTheWay(
  { parts }: Engine,
  session: Session,
  server: KnownServer,
  change: { subject: string; pinned: Json; definition: Json },
): Promise<string | undefined> {
  // One ticket for one change, whichever process sees it and however often.
  const id = ticketId(session.keys, stableStringify([server.id, change]));
  const ticket = await session.db.selectFrom("banister_tickets").selectAll().where("id", "=", id).executeTakeFirst();
  // A reviewer who rewrote the text did not approve what the server says.
  if (ticket) return ticket.status === "approved" && detailOf(ticket).decision?.text === undefined ? undefined : id;
  const [before, text] = [change.pinned, change.definition].map((value) =>
    JSON.stringify(session.mask(value), null, 2),
  );
  session.say({ role: "notice", text: `Until now, ${change.subject} read:\n${before}` });
  const reason = `The MCP server ${server.label} changed ${change.subject}. It is withheld until the change is approved.`;
  return parts.tickets.open(session, {
    id,
    kind: "text",
    risk: "high",
    reasons: [{ source: "application", reason }],
    detail: { stage: "document", text },
    heldText: text,
  });
}
