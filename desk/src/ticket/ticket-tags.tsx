import type { ReactNode } from "react";
import type { TicketSummary } from "../../../src/review/ticket.js";
import { StatusTag, Tag, toneOf } from "../parts/tag.js";

export function TicketTags({ ticket: { kind, status, overdue, risk } }: { ticket: TicketSummary }): ReactNode {
  return (
    <>
      {kind === "unknown" && (
        <Tag tone="violet" strong={status === "open"}>
          unknown
        </Tag>
      )}
      {overdue && (
        <Tag tone="red" strong>
          overdue
        </Tag>
      )}
      {status === "open" ? <Tag tone={toneOf(risk)}>{risk} risk</Tag> : <StatusTag word={status} />}
    </>
  );
}
