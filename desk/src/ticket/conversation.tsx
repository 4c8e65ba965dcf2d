import { Anchor, Button, Group, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Message } from "../../../src/core/message.js";
import type { Finding } from "../../../src/core/verdict.js";
import type { Ticket } from "../../../src/review/ticket.js";
import { amount, moment } from "../lib/format.js";
import { href } from "../lib/route.js";
import { type Span, spansOf, visible } from "../lib/segments.js";
import { Card, Muted } from "../parts/blocks.js";
import { StatusTag, Tag, type Tone, toneOf } from "../parts/tag.js";
import { Value } from "../parts/value.js";
import { Written } from "../parts/written.js";

const SPEAKERS: Record<Message["role"], { name: string; side: string; tone: Tone }> = {
  user: { name: "Customer", side: "left", tone: "grey" },
  assistant: { name: "Agent", side: "right", tone: "green" },
  reviewer: { name: "Reviewer", side: "right", tone: "blue" },
  document: { name: "Retrieved text", side: "full", tone: "grey" },
  tool: { name: "Tool", side: "full", tone: "grey" },
  notice: { name: "Told to the agent", side: "full", tone: "grey" },
};

const MESSAGES_AT_ONCE = 100;
const MACHINE_TEXT_SHOWN = 600;

/** What was masked is a placeholder already, so it needs no mark. */
function flagsOf(findings: readonly Finding[] = []): Finding[] {
  return findings.filter(({ action, hazard }) => action !== "redact" || !["pii", "secret"].includes(hazard));
}

export function flaggedSpans(findings: readonly Finding[] | undefined): Span[] {
  return flagsOf(findings).flatMap(({ start, end }) =>
    start === undefined || end === undefined ? [] : { start, end },
  );
}

/** One tag for each hazard, with its highest score. */
export function FindingTags({ findings }: { findings: readonly Finding[] | undefined }): ReactNode {
  const rising = flagsOf(findings).sort((a, b) => (a.score ?? 0) - (b.score ?? 0));
  return [...new Map(rising.map((finding) => [finding.hazard, finding])).values()].map(({ hazard, action, score }) => (
    <Tag key={hazard} tone={toneOf(action)}>
      {visible(hazard)} {score?.toFixed(2)}
    </Tag>
  ));
}

export function Conversation({ ticket: { conversation, system, messages, reasons } }: { ticket: Ticket }): ReactNode {
  const [hidden, setHidden] = useState(Math.max(0, messages.length - MESSAGES_AT_ONCE));
  const held = reasons.flatMap(({ value }) => value ?? []);
  const timeline = (
    <Anchor href={href("activity", conversation)} fz={13}>
      Full timeline
    </Anchor>
  );
  return (
    <Card title="The conversation" aside={timeline}>
      <div className="talk">
        {system !== undefined && (
          <details>
            <summary>The agent's instructions</summary>
            <Written text={system} />
          </details>
        )}
        {hidden > 0 && (
          <Button variant="default" size="xs" onClick={() => setHidden(Math.max(0, hidden - MESSAGES_AT_ONCE))}>
            Show earlier messages ({amount(hidden)})
          </Button>
        )}
        {messages.length === 0 && <Muted>Nothing was said in this conversation.</Muted>}
        {Object.entries(messages)
          .slice(hidden)
          .map(([position, message]) => (
            <Said key={position} {...message} held={held} />
          ))}
      </div>
    </Card>
  );
}

/** `held` are the values that provenance holds, marked wherever they were read. */
function Said({ role, text, at, findings, withheld, call, held }: Message & { held: string[] }): ReactNode {
  const { name, side, tone } = SPEAKERS[role];
  const spans = [...flaggedSpans(findings), ...spansOf(text, held)];
  return (
    <article className="said" data-side={side} data-tone={tone}>
      <Group gap={6} mb={2}>
        <Text fz="xs" fw={650} className="written" title={moment(at)}>
          {call ? `${name}: ${visible(call.tool)}` : name}
        </Text>
        {call && <StatusTag word={call.status} />}
        {withheld && <Tag tone="amber">withheld</Tag>}
        <FindingTags findings={findings} />
      </Group>
      {call && <Value value={call.args} />}
      {call?.status !== "held" && (
        <div className={call && "origin"}>
          <Written
            text={text}
            spans={spans}
            cut={side === "full" && spans.length === 0 ? MACHINE_TEXT_SHOWN : undefined}
          />
        </div>
      )}
    </article>
  );
}
