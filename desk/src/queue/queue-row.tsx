import { Group, Text } from "@mantine/core";
import { type ReactNode, useEffect, useRef } from "react";
import type { QueueLine } from "../../../src/server/api/reviews.js";
import { titleOf } from "../lib/format.js";
import { href } from "../lib/route.js";
import { visible } from "../lib/segments.js";
import { Age } from "../parts/age.js";
import { TicketTags } from "../ticket/ticket-tags.js";

export function QueueRow({ ticket, current }: { ticket: QueueLine; current: boolean }): ReactNode {
  const { id, kind, status, overdue, summary, preview, user, conversation, createdAt } = ticket;
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (current) row.current?.scrollIntoView({ block: "nearest" });
  }, [current]);
  const tone = kind === "unknown" && status === "open" ? "violet" : overdue ? "red" : undefined;
  return (
    <li ref={row}>
      <a className="row" href={href("tickets", id)} aria-current={current || undefined} data-tone={tone}>
        <Group justify="space-between" wrap="nowrap" gap="xs">
          <Text fw={620} fz="sm" truncate>
            {visible(titleOf(ticket))}
          </Text>
          <Text fz="xs" flex="none" c={overdue ? "var(--red)" : "dimmed"} fw={overdue ? 650 : undefined}>
            <Age since={createdAt} />
          </Text>
        </Group>
        {preview && (
          <Text fz={13} truncate>
            {visible(preview)}
          </Text>
        )}
        <Text fz={13} c="dimmed" lineClamp={preview ? 1 : 2} className="written">
          {visible(summary)}
        </Text>
        <Group gap={6} wrap="nowrap">
          <TicketTags ticket={ticket} />
          <Text fz="xs" c="dimmed" truncate ml="auto">
            {visible(user ?? conversation)}
          </Text>
        </Group>
      </a>
    </li>
  );
}
