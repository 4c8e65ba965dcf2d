import type { ReactNode } from "react";
import type { Note, Ticket } from "../../../src/review/ticket.js";
import { moment } from "../lib/format.js";
import { visible } from "../lib/segments.js";
import { Age } from "../parts/age.js";
import { Card, Muted, Notice } from "../parts/blocks.js";
import { Written } from "../parts/written.js";
import { Change } from "./change.js";

const VERBS = {
  approved: { unknown: "Confirmed as having taken effect", escalation: "Resolved" },
  rejected: { unknown: "Confirmed as having had no effect", escalation: "Declined" },
};

const OUTCOMES: Record<string, string> = {
  done: "It ran.",
  failed: "It ran, and failed.",
  unknown: "Whether it took effect is unknown, so it has a new ticket.",
};

/** What a reviewer must know before anything else. */
export function Standing({ ticket }: { ticket: Ticket }): ReactNode {
  const { kind, status, overdue, dueAt, decision, outcome } = ticket;
  if (status === "open" || !decision) {
    if (kind === "unknown") {
      return (
        <Notice tone="violet" title="Nobody knows whether this happened">
          Check the system that it was sent to, then record what you found. Neither answer runs it again.
        </Notice>
      );
    }
    return (
      overdue && (
        <Notice tone="red" title="Overdue">
          An answer was due <Age since={dueAt} /> ago. It stays held until someone decides.
        </Notice>
      )
    );
  }
  const edit = decision.args ?? decision.text;
  const usual = status === "rejected" ? "Rejected" : edit === undefined ? "Approved" : "Edited and approved";
  const verb = kind === "unknown" || kind === "escalation" ? VERBS[status][kind] : usual;
  const ran = kind === "call" && status === "approved";
  const tone = ran && outcome?.status !== "done" ? "amber" : status === "approved" ? "green" : "grey";
  return (
    <Notice tone={tone} title={`${verb} by ${visible(decision.reviewer)}`}>
      <Muted>{moment(decision.at)}</Muted>
      {ran && (
        <div>
          {outcome
            ? OUTCOMES[outcome.status]
            : "It is waiting for the application to run it. If the rules refuse it then, it returns to the queue."}
        </div>
      )}
      {edit !== undefined && (
        <div className="origin">
          <Change before={ticket.args ?? ticket.text} after={edit} />
        </div>
      )}
      {decision.message && (
        <div>
          To the customer: <Written text={decision.message} />
        </div>
      )}
      {ran && outcome && outcome.status !== "done" && <Written text={outcome.content} cut={400} />}
    </Notice>
  );
}

export function Notes({ notes }: { notes: Note[] }): ReactNode {
  if (notes.length === 0) return null;
  const headline = ({ kind, reviewer }: Note): string =>
    ({
      asked: `${reviewer} asked`,
      refused: `${reviewer}'s approval was refused`,
      "late-result": "A result came late",
    })[kind];
  return (
    <Card title="On this ticket so far">
      <ul className="plain-list">
        {Object.entries(notes).map(([position, note]) => (
          <li key={position} className="reason">
            <div>
              <Muted>
                {visible(headline(note))} · {moment(note.at)}
              </Muted>
            </div>
            <Written text={note.text} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
