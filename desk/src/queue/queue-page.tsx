import { Group, Kbd, NativeSelect, SegmentedControl, VisuallyHidden } from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";
import { IconChecks, IconHandClick } from "@tabler/icons-react";
import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Ticket, TicketSummary } from "../../../src/review/ticket.js";
import { get, type Tagged } from "../lib/api.js";
import { amount } from "../lib/format.js";
import { queryClient, type TicketPage } from "../lib/queries.js";
import { go } from "../lib/route.js";
import { useShortcuts } from "../lib/shortcuts.js";
import { Empty, Muted, Pending } from "../parts/blocks.js";
import { More } from "../parts/more.js";
import { Tag } from "../parts/tag.js";
import { TicketPane } from "../ticket/ticket-pane.js";
import { QueueRow } from "./queue-row.js";

const options = (labels: Record<string, string>): { value: string; label: string }[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

const STATUSES = options({ open: "Waiting", approved: "Approved", rejected: "Rejected" });
const KINDS = options({
  "": "Any kind",
  call: "Held actions",
  text: "Flagged text",
  escalation: "Handovers",
  unknown: "Unknown results",
});
const RISKS = options({ "": "Any risk", high: "High risk", medium: "Medium risk", low: "Low risk" });

export function QueuePage({ selected }: { selected: string | undefined }): ReactNode {
  const [filters, setFilters] = useSessionStorage({
    key: "banister filters",
    defaultValue: { status: "open", kind: "", risk: "" },
    getInitialValueInEffect: false,
  });
  const newestFirst = filters.status !== "open";
  const list = useInfiniteQuery({
    queryKey: ["tickets", filters],
    queryFn: ({ pageParam }) => get<TicketPage>("reviews", { ...filters, newestFirst, after: pageParam }),
    initialPageParam: "",
    getNextPageParam: ({ next }) => next,
  });
  const tickets = list.data?.pages.flatMap((page) => page.tickets);
  const waiting = list.data?.pages[0]?.waiting;

  // Found by age, since the open ticket leaves the list once it is decided.
  const neighbour = (direction: 1 | -1): TicketSummary | undefined => {
    const index = tickets?.findIndex(({ id }) => id === selected) ?? -1;
    if (index >= 0) return tickets?.[index + direction];
    const current = queryClient.getQueryData<Tagged<Ticket>>(["ticket", selected])?.value;
    if (!current) return tickets?.[0];
    const later = ({ createdAt }: TicketSummary): boolean => createdAt >= current.createdAt !== newestFirst;
    return direction === 1 ? (tickets?.find(later) ?? tickets?.[0]) : tickets?.findLast((ticket) => !later(ticket));
  };
  const step = (direction: 1 | -1): void => {
    const ticket = neighbour(direction);
    if (ticket) go("tickets", ticket.id);
    else if (direction === 1 && list.hasNextPage) list.fetchNextPage();
  };
  useShortcuts({ j: () => step(1), k: () => step(-1) });

  const filtered = newestFirst || filters.kind || filters.risk;
  return (
    <div className="split" data-open={selected !== undefined || undefined}>
      <section className="queue column" aria-label="Queue">
        <header>
          {selected === undefined && <VisuallyHidden component="h1">Queue</VisuallyHidden>}
          <SegmentedControl
            size="xs"
            aria-label="Status"
            data={STATUSES}
            value={filters.status}
            onChange={(status) => setFilters({ ...filters, status })}
          />
          <Group grow gap="xs">
            <NativeSelect
              size="xs"
              aria-label="Kind"
              data={KINDS}
              value={filters.kind}
              onChange={({ target }) => setFilters({ ...filters, kind: target.value })}
            />
            <NativeSelect
              size="xs"
              aria-label="Risk"
              data={RISKS}
              value={filters.risk}
              onChange={({ target }) => setFilters({ ...filters, risk: target.value })}
            />
          </Group>
          <Group gap={6} role="status" mih={22}>
            {waiting && <Muted>{amount(waiting.total)} waiting</Muted>}
            {!!waiting?.overdue && <Tag tone="red">{amount(waiting.overdue)} overdue</Tag>}
            {!!waiting?.unknown && <Tag tone="violet">{amount(waiting.unknown)} unknown</Tag>}
          </Group>
        </header>
        <div className="scroller">
          {!tickets && <Pending error={list.error} />}
          {tickets?.length === 0 && (
            <Empty icon={IconChecks} title={filtered ? "No tickets match" : "Nothing is waiting"}>
              New tickets appear here by themselves.
            </Empty>
          )}
          <ul className="plain-list">
            {tickets?.map((ticket) => (
              <QueueRow key={ticket.id} ticket={ticket} current={ticket.id === selected} />
            ))}
          </ul>
          <More list={list} />
        </div>
      </section>
      <div className="ticket column">
        {selected === undefined ? (
          <Empty icon={IconHandClick} title="Choose a ticket">
            Press <Kbd>j</Kbd> for the first, or <Kbd>?</Kbd> for every shortcut.
          </Empty>
        ) : (
          <TicketPane key={selected} id={selected} onNext={neighbour(1) && (() => step(1))} />
        )}
      </div>
    </div>
  );
}
