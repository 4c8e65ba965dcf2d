import { Anchor, Group, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { AuditEvent, EventType } from "../../../src/audit/event.js";
import type { Finding } from "../../../src/core/verdict.js";
import type { Reason } from "../../../src/review/ticket.js";
import { amount, moment } from "../lib/format.js";
import { href } from "../lib/route.js";
import { visible } from "../lib/segments.js";
import { StatusTag, toneOf } from "../parts/tag.js";
import { Value } from "../parts/value.js";
import { Written } from "../parts/written.js";
import { FindingTags, flaggedSpans } from "../ticket/conversation.js";

/** The fields of an entry's data that its headline uses. Each type has some of them. */
interface Data {
  text?: string;
  content?: string;
  message?: string;
  reason?: string;
  error?: string;
  reasons?: Reason[];
  findings?: Finding[];
  placeholders?: string[];
  tool?: string;
  ticket?: string;
  reviewer?: string;
  by?: string;
  scope?: string;
  meter?: string;
  ms?: number;
}

const HEADLINES: Record<EventType, (data: Data) => string> = {
  system: () => "Instructions set",
  input: () => "Customer wrote",
  document: () => "Text retrieved",
  output: () => "Agent replied",
  "model.request": () => "Model asked",
  "model.response": ({ ms = 0 }) => `Model answered in ${amount(ms)} ms`,
  "call.decided": ({ tool }) => `Gate checked ${tool}`,
  "call.finished": ({ tool }) => `${tool} finished`,
  "budget.exceeded": ({ scope, meter }) => `Budget reached: ${meter} per ${scope}`,
  failure: () => "Failure counted",
  "ticket.opened": () => "Ticket opened",
  "ticket.asked": ({ reviewer }) => `${reviewer} asked the customer`,
  "ticket.refused": ({ reviewer }) => `${reviewer}'s approval was refused`,
  "ticket.overdue": () => "Ticket became overdue",
  "ticket.decided": ({ reviewer }) => `${reviewer} decided`,
  "value.revealed": ({ reviewer, placeholders }) => `${reviewer} revealed ${placeholders?.join(", ")}`,
  admin: ({ by }) => (by === undefined ? "Housekeeping" : `Admin work by ${by}`),
};

export function Entry({ event, linkConversation }: { event: AuditEvent; linkConversation: boolean }): ReactNode {
  const { at, type, action, conversation, erased } = event;
  const data: Data = event.data;
  const [open, setOpen] = useState(false);
  const reasons = type === "ticket.decided" ? undefined : data.reasons?.map(({ reason }) => reason).join("\n");
  const text = data.message ?? data.text ?? data.content ?? data.reason ?? data.error ?? reasons;
  return (
    <li className="entry" data-tone={toneOf(action)}>
      <time dateTime={at}>{moment(at)}</time>
      <div>
        <Group gap={8}>
          <Text fz="sm" fw={620} className="written">
            {erased ? "Erased on request" : visible(HEADLINES[type]?.(data) ?? type)}
          </Text>
          {action && <StatusTag word={action} />}
          <FindingTags findings={data.findings} />
          {data.ticket && (
            <Anchor href={href("tickets", data.ticket)} fz={13}>
              {data.ticket}
            </Anchor>
          )}
          {linkConversation && conversation && (
            <Anchor href={href("activity", conversation)} fz={13} ml="auto" maw={220} truncate>
              {visible(conversation)}
            </Anchor>
          )}
        </Group>
        {text && <Written text={text} spans={flaggedSpans(data.findings)} cut={500} />}
        {!erased && (
          <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
            <summary>Details</summary>
            {open && (
              <div className="origin">
                <Value value={data} />
              </div>
            )}
          </details>
        )}
      </div>
    </li>
  );
}
