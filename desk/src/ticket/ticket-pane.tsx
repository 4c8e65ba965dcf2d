import { Anchor, Button, Group, Stack, Title } from "@mantine/core";
import { IconArrowLeft, IconArrowRight } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Ticket } from "../../../src/review/ticket.js";
import { getChanged } from "../lib/api.js";
import { titleOf } from "../lib/format.js";
import { useCan } from "../lib/queries.js";
import { href } from "../lib/route.js";
import { visible } from "../lib/segments.js";
import { Age } from "../parts/age.js";
import { Card, Muted, Pending } from "../parts/blocks.js";
import { Value } from "../parts/value.js";
import { RevealContext } from "../parts/written.js";
import { Actions, type Mode } from "./actions.js";
import { Conversation } from "./conversation.js";
import { DecisionFailure, useDecision } from "./decision.js";
import { EditArguments, EditText } from "./edit.js";
import { Proposal } from "./proposal.js";
import { Reasons } from "./reasons.js";
import { Notes, Standing } from "./standing.js";
import { TicketTags } from "./ticket-tags.js";

export function TicketPane({ id, onNext }: { id: string; onNext: (() => void) | undefined }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ["ticket", id],
    queryFn: ({ client, queryKey }) =>
      getChanged<Ticket>(`reviews/${encodeURIComponent(id)}`, client.getQueryData(queryKey)),
  });
  const ticket = data?.value;
  const canDecide = useCan("decide");
  const [chosenMode, setMode] = useState<Mode>();
  const heading = useRef<HTMLHeadingElement>(null);
  const closeForm = (): void => {
    setMode(undefined);
    heading.current?.focus();
  };
  const decision = useDecision(id, closeForm);
  // Focus starts at the heading, so that a screen reader announces the ticket and Tab goes on from there.
  const loaded = ticket !== undefined;
  useEffect(() => {
    if (loaded) heading.current?.focus();
  }, [loaded]);
  if (!ticket) return <Pending error={error} />;

  const deciding = canDecide && ticket.status === "open";
  const mode = deciding ? chosenMode : undefined;
  const changeMode = (next?: Mode): void => {
    decision.reset();
    if (next) setMode(next);
    else closeForm();
  };
  const Edit = ticket.kind === "text" && ticket.args === undefined ? EditText : EditArguments;
  return (
    <RevealContext value={canDecide ? ticket.id : undefined}>
      <div className="scroller">
        <Stack className="page" gap="sm">
          <Anchor href={href("tickets")} hiddenFrom="sm" fz="sm">
            <IconArrowLeft size={13} aria-hidden /> Back to the queue
          </Anchor>
          <div>
            <Group gap={8}>
              <Title order={1} className="written" tabIndex={-1} ref={heading} mr={4}>
                {visible(titleOf(ticket))}
              </Title>
              <TicketTags ticket={ticket} />
            </Group>
            <Muted>
              {ticket.id} · opened <Age since={ticket.createdAt} /> ago
              {ticket.user !== undefined && ` · for ${visible(ticket.user)}`}
            </Muted>
          </div>
          <Standing ticket={ticket} />
          <div className="ticket-grid">
            <Stack>
              {mode === "edit" ? (
                <Edit ticket={ticket} decision={decision} onCancel={() => changeMode()} />
              ) : (
                <Proposal ticket={ticket} />
              )}
              <Reasons reasons={ticket.reasons} />
              {ticket.record !== undefined && (
                <Card title="The record" aside={<Muted>as it was when the call was held</Muted>}>
                  <Value value={ticket.record} />
                </Card>
              )}
              <Notes notes={ticket.notes} />
            </Stack>
            <Conversation ticket={ticket} />
          </div>
        </Stack>
      </div>
      {mode !== "edit" && (deciding || onNext || decision.error) && (
        <Stack className="actions" gap="xs">
          <DecisionFailure decision={decision} ticket={ticket} />
          {deciding && <Actions ticket={ticket} decision={decision} mode={mode} onMode={changeMode} />}
          {!deciding && onNext && (
            <Button variant="default" ml="auto" rightSection={<IconArrowRight size={16} />} onClick={onNext}>
              Next ticket
            </Button>
          )}
        </Stack>
      )}
    </RevealContext>
  );
}
