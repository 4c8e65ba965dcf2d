import { oneLine, printable } from "../core/printable.js";
import type { Reason, Ticket } from "./ticket.js";

/** A ticket as plain lines for a terminal. Whatever users wrote is indented, so it cannot pass for a line of ours. */
export function describeTicket(ticket: Ticket): string {
  const { id, kind, status, risk, overdue, conversation, user, tool, args, text, record, decision, outcome } = ticket;
  const sections: [title: string, lines: (string | false | undefined)[]][] = [
    ["Proposed", [tool !== undefined && `${tool} ${JSON.stringify(args, undefined, 2)}`, text]],
    ["Why", ticket.reasons.map(describeReason)],
    ["Record", [record !== undefined && JSON.stringify(record, undefined, 2)]],
    ["Idempotency key", [ticket.idempotencyKey]],
    [
      "Conversation",
      ticket.messages.map(({ role, text, withheld, call }) => {
        const label = call ? `${call.tool} ${JSON.stringify(call.args)}` : role;
        return `${label}${withheld ? " (withheld)" : ""}: ${text}`;
      }),
    ],
    ["Notes", ticket.notes.map((note) => `${note.kind}${note.reviewer ? ` (${note.reviewer})` : ""}: ${note.text}`)],
    [
      "Decision",
      [
        decision && `${status} by ${decision.reviewer} at ${new Date(decision.at).toISOString()}`,
        decision?.message,
        decision?.args !== undefined && `edited to ${JSON.stringify(decision.args)}`,
        decision?.text !== undefined && `edited to ${decision.text}`,
        outcome && `${outcome.status}: ${outcome.content}`,
      ],
    ],
  ];
  const heading = `${id}  ${kind}, ${status}${overdue ? ", overdue" : ""}, ${risk} risk`;
  const owner = oneLine(
    `Conversation ${conversation}${user === undefined ? "" : ` with ${user}`}, opened ${new Date(ticket.createdAt).toISOString()}`,
    1200,
  );
  const body = sections.flatMap(([title, lines]) => {
    const shown = lines.filter((line) => typeof line === "string");
    return shown.length === 0
      ? []
      : ["", title, ...shown.map((line) => `  ${printable(line).replaceAll("\n", "\n    ")}`)];
  });
  return [heading, owner, ...body].join("\n");
}

function describeReason({ source, reason, score, origins = [] }: Reason): string {
  const seen = origins.map((origin) => `\nseen in ${origin.source}: ${origin.excerpt}`);
  return `${source}: ${reason}${score === undefined ? "" : ` (${score.toFixed(2)})`}${seen.join("")}`;
}
