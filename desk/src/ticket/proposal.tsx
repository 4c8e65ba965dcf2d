import { Code, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Ticket } from "../../../src/review/ticket.js";
import { visible } from "../lib/segments.js";
import { Card, Muted } from "../parts/blocks.js";
import { Value } from "../parts/value.js";
import { Written } from "../parts/written.js";
import { flaggedSpans } from "./conversation.js";

const TEXT_TITLES = { input: "The customer's message", document: "The retrieved text", output: "The agent's reply" };

/** What an approval would let through. */
export function Proposal({ ticket }: { ticket: Ticket }): ReactNode {
  const { kind, tool, args, text, stage = "input", reasons, messages, idempotencyKey } = ticket;
  if (kind === "text" && args !== undefined) {
    return (
      <Card title="The extracted fields">
        <Value value={args} reasons={reasons} />
      </Card>
    );
  }
  if (text !== undefined) {
    const said = messages.findLast((message) => message.withheld && message.text === text);
    return (
      <Card title={TEXT_TITLES[stage]}>
        <Written text={text} spans={flaggedSpans(said?.findings)} />
      </Card>
    );
  }
  if (tool === undefined) return null;
  return (
    <Card
      title={kind === "unknown" ? "The attempted action" : "The proposed action"}
      aside={<Code className="written">{visible(tool)}</Code>}
    >
      <Value value={args} reasons={reasons} />
      {idempotencyKey && (
        <Text mt="sm" fz="sm">
          <Muted>Look for this idempotency key at the other end:</Muted>{" "}
          <Code className="written">{idempotencyKey}</Code>
        </Text>
      )}
    </Card>
  );
}
