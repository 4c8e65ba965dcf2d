import { Button, Group, TextInput } from "@mantine/core";
import { IconListDetails, IconSearch } from "@tabler/icons-react";
import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import type { AuditEvent } from "../../../src/audit/event.js";
import { get } from "../lib/api.js";
import { go } from "../lib/route.js";
import { visible } from "../lib/segments.js";
import { Card, Empty, Muted, Page, Pending } from "../parts/blocks.js";
import { More } from "../parts/more.js";
import { Entry } from "./entry.js";

const TICKET_ID = /^T-[0-9A-Z]{10}$/;

/** One conversation from its start, or the latest entries of all. */
export function TimelinePage({ conversation }: { conversation: string | undefined }): ReactNode {
  const everything = conversation === undefined;
  const list = useInfiniteQuery({
    queryKey: ["audit", conversation],
    queryFn: ({ pageParam }) =>
      get<{ events: AuditEvent[]; next?: number }>("audit", {
        conversation,
        newestFirst: everything,
        after: pageParam,
      }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ next }) => next,
    refetchInterval: 5000,
  });
  const events = list.data?.pages.flatMap((page) => page.events);
  const user = everything ? undefined : events?.findLast((event) => event.user)?.user;
  return (
    <Page title={everything ? "Activity" : `Conversation ${visible(conversation)}`} aside={<Finder />}>
      <Card
        title={everything ? "Latest entries" : `Timeline${user ? ` for ${visible(user)}` : ""}`}
        aside={<Muted>from the audit log, {everything ? "newest" : "oldest"} first</Muted>}
      >
        {!events && <Pending error={list.error} />}
        {events?.length === 0 && (
          <Empty icon={IconListDetails} title="Nothing is logged here">
            {everything
              ? "Entries appear as your agent works."
              : "Check the id. Its entries may also have been erased."}
          </Empty>
        )}
        <ol className="plain-list">
          {events?.map((event) => (
            <Entry key={event.id} event={event} linkConversation={everything} />
          ))}
        </ol>
        <More list={list} />
      </Card>
    </Page>
  );
}

function Finder(): ReactNode {
  const [typed, setTyped] = useState("");
  const find = (event: SyntheticEvent): void => {
    event.preventDefault();
    const id = typed.trim();
    if (TICKET_ID.test(id.toUpperCase())) go("tickets", id.toUpperCase());
    else go("activity", id || undefined);
  };
  return (
    <form onSubmit={find}>
      <Group gap="xs" wrap="nowrap">
        <TextInput
          aria-label="Conversation or ticket id"
          placeholder="Conversation or ticket id"
          w={230}
          leftSection={<IconSearch size={15} />}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Button type="submit" variant="default">
          Open
        </Button>
      </Group>
    </form>
  );
}
