import { Box, Button, Group, Textarea } from "@mantine/core";
import { IconCheck, IconMessageQuestion, IconPencil, IconX } from "@tabler/icons-react";
import { type ReactNode, useRef, useState } from "react";
import type { Ticket, TicketKind } from "../../../src/review/ticket.js";
import { useShortcuts } from "../lib/shortcuts.js";
import { type Decision, DecisionForm } from "./decision.js";

export type Mode = "edit" | "ask" | "reject";

interface ActionsProps {
  ticket: Ticket;
  decision: Decision;
  mode: Mode | undefined;
  onMode(mode?: Mode): void;
}

/** What approving and rejecting mean for each kind. */
const CHOICES: Record<TicketKind, { approve: string; reject: string }> = {
  call: { approve: "Approve", reject: "Reject" },
  text: { approve: "Approve", reject: "Reject" },
  escalation: { approve: "Mark as resolved", reject: "Decline" },
  unknown: { approve: "It took effect", reject: "It did not take effect" },
};

export function Actions({ ticket, decision, mode, onMode }: ActionsProps): ReactNode {
  const approveButton = useRef<HTMLButtonElement>(null);
  const { approve, reject } = CHOICES[ticket.kind];
  const editable = ticket.kind === "call" || ticket.kind === "text";
  const busy = decision.isPending;
  useShortcuts(
    busy
      ? {}
      : {
          // One stray key must not pay a refund, so this only moves to the button.
          a: () => approveButton.current?.focus(),
          e: editable ? () => onMode("edit") : undefined,
          m: () => onMode("ask"),
          r: () => onMode("reject"),
        },
  );
  if (mode === "ask" || mode === "reject")
    return (
      <MessageForm
        key={mode}
        verb={mode}
        label={mode === "ask" ? "Send" : reject}
        decision={decision}
        onCancel={() => onMode()}
      />
    );

  const secondary = { variant: "default", disabled: busy, px: "sm" };
  return (
    <Group gap={8} className="choices">
      <Button
        px="sm"
        ref={approveButton}
        leftSection={<IconCheck size={16} />}
        loading={busy}
        // The second half of a double click on Send or Cancel lands here, where that button was.
        onClick={({ detail }) => detail < 2 && decision.mutate({ verb: "approve" })}
      >
        {approve}
      </Button>
      {editable && (
        <Button {...secondary} leftSection={<IconPencil size={16} />} onClick={() => onMode("edit")}>
          Edit
        </Button>
      )}
      <Button {...secondary} leftSection={<IconX size={16} color="var(--red)" />} onClick={() => onMode("reject")}>
        {reject}
      </Button>
      <Button {...secondary} leftSection={<IconMessageQuestion size={16} />} onClick={() => onMode("ask")}>
        <span>
          Ask
          <Box component="span" visibleFrom="xs">
            {" "}
            the customer
          </Box>
        </span>
      </Button>
    </Group>
  );
}

interface MessageFormProps {
  verb: "ask" | "reject";
  label: string;
  decision: Decision;
  onCancel(): void;
}

function MessageForm({ verb, label, decision, onCancel }: MessageFormProps): ReactNode {
  const [message, setMessage] = useState("");
  const asking = verb === "ask";
  return (
    <DecisionForm onSubmit={() => decision.mutate({ verb, message })} onCancel={onCancel}>
      <Textarea
        label="Message to the customer"
        description={
          asking ? "The ticket stays open, and their answer appears here." : "Left empty, they get the standard reply."
        }
        rows={2}
        maxLength={10_000}
        autoFocus
        value={message}
        onChange={({ target }) => setMessage(target.value)}
      />
      <Group gap="xs" mt="xs">
        <Button
          type="submit"
          color={asking ? undefined : "red.9"}
          disabled={asking && !message.trim()}
          loading={decision.isPending}
        >
          {label}
        </Button>
        <Button variant="default" onClick={onCancel}>
          Cancel
        </Button>
      </Group>
    </DecisionForm>
  );
}
