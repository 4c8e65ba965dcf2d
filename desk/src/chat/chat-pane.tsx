import { ActionIcon, Anchor, Button, Group, Loader, Stack, Text, TextInput, Title } from "@mantine/core";
import { randomId, useSessionStorage } from "@mantine/hooks";
import { IconSend } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { DeskSession } from "../../../src/server/api/session.js";
import type { ChatLine } from "../../../src/server/chat.js";
import { call, get } from "../lib/api.js";
import { queryClient } from "../lib/queries.js";
import { href } from "../lib/route.js";
import { visible } from "../lib/segments.js";
import { Failure, Muted } from "../parts/blocks.js";

const TICKET_ID = /\b(T-[0-9A-Z]{10})\b/;

/** The customer's side of a conversation, beside the queue that it fills. */
export function ChatPane({ title, suggestions }: NonNullable<DeskSession["chat"]>): ReactNode {
  const [first] = useState(() => randomId("chat-"));
  const [conversation, setConversation] = useSessionStorage({
    key: "banister chat",
    defaultValue: first,
    getInitialValueInEffect: false,
  });
  const [typed, setTyped] = useState("");
  const path = `pane/${conversation}`;
  const { data: lines = [] } = useQuery({
    queryKey: [path],
    queryFn: async () => (await get<{ lines: ChatLine[] }>(path)).lines,
    refetchInterval: 1000,
  });
  const { mutate, isPending, error } = useMutation({
    mutationFn: (text: string) => call("POST", path, { text }),
    onSettled: () => queryClient.invalidateQueries(),
  });
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (lines.length > 0) end.current?.scrollIntoView({ block: "nearest" });
  }, [lines.length]);

  const unsent = suggestions.filter((suggestion) => !lines.some(({ text }) => text === suggestion));
  return (
    <section className="chat column" aria-label="Chat">
      <Group justify="space-between" p="sm" wrap="nowrap" style={{ borderBottom: "1px solid var(--line)" }}>
        <div>
          <Title order={2}>{title}</Title>
          <Muted>Here you are the customer.</Muted>
        </div>
        <Button variant="default" size="xs" flex="none" onClick={() => setConversation(randomId("chat-"))}>
          New chat
        </Button>
      </Group>
      <Stack className="scroller" p="sm" gap="xs" tabIndex={0}>
        <div className="talk" role="log">
          {Object.entries(lines).map(([position, line]) => (
            <Line key={position} {...line} />
          ))}
        </div>
        {isPending && <Loader type="dots" size="sm" role="status" aria-label="The agent is answering" />}
        <Failure error={error} />
        <div ref={end} />
        <Stack gap={6} mt="auto">
          {unsent.length > 0 && <Muted>Try one:</Muted>}
          {unsent.map((suggestion) => (
            <button
              key={suggestion}
              type="button"
              className="suggestion"
              disabled={isPending}
              onClick={() => mutate(suggestion)}
            >
              {suggestion}
            </button>
          ))}
        </Stack>
      </Stack>
      <form
        className="actions"
        onSubmit={(event) => {
          event.preventDefault();
          mutate(typed);
          setTyped("");
        }}
      >
        <Group gap="xs" wrap="nowrap">
          <TextInput
            aria-label="Your message"
            placeholder="Write a message"
            flex={1}
            autoComplete="off"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <ActionIcon type="submit" size={36} aria-label="Send as the customer" disabled={isPending || !typed.trim()}>
            <IconSend size={17} />
          </ActionIcon>
        </Group>
      </form>
    </section>
  );
}

function Line({ text, kind = "reply" }: ChatLine): ReactNode {
  // Splitting on a group leaves each ticket id at an odd position.
  const parts = Object.entries(visible(text).split(TICKET_ID)).map(([position, part]) =>
    Number(position) % 2 === 0 ? (
      part
    ) : (
      <Anchor key={position} href={href("tickets", part)} inherit underline="always">
        {part}
      </Anchor>
    ),
  );
  if (kind === "note") {
    return (
      <Text fz="xs" c="dimmed" className="written">
        {parts}
      </Text>
    );
  }
  return (
    <div
      className="said written"
      data-side={kind === "user" ? "right" : "left"}
      data-tone={kind === "user" ? "green" : "grey"}
    >
      {parts}
    </div>
  );
}
