import { Group, Progress, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Reason } from "../../../src/review/ticket.js";
import { spansOf, visible } from "../lib/segments.js";
import { Card, Muted } from "../parts/blocks.js";
import { Tag } from "../parts/tag.js";
import { Written } from "../parts/written.js";

export const SOURCES: Record<string, string> = {
  rule: "rule",
  risk: "high-risk tool",
  provenance: "untrusted source",
  budget: "budget",
  failures: "repeated failure",
  unknown: "unknown result",
  application: "handover",
};

export function Reasons({ reasons }: { reasons: Reason[] }): ReactNode {
  return (
    <Card title="Why it needs a person">
      <ul className="plain-list">
        {Object.entries(reasons).map(([position, reason]) => (
          <ReasonItem key={position} {...reason} />
        ))}
      </ul>
    </Card>
  );
}

function ReasonItem({ source, check, hazard, score, reason, value, origins }: Reason): ReactNode {
  const name = hazard === "error" ? `${check} failed` : [...new Set([check, hazard])].filter(Boolean).join(": ");
  return (
    <li className="reason">
      <Group gap="xs" mb={4}>
        <Tag tone={source === "unknown" ? "violet" : "amber"}>{visible(name || (SOURCES[source] ?? source))}</Tag>
        {score !== undefined && (
          <>
            <Progress value={score * 100} color="orange.7" size="sm" w={72} ml="auto" aria-label="Score" />
            <Text fz="xs" fw={650}>
              {score.toFixed(2)}
            </Text>
          </>
        )}
      </Group>
      <Written text={reason} />
      {Object.entries(origins ?? []).map(([position, { source, excerpt }]) => (
        <figure key={position} className="origin">
          <figcaption>
            <Muted>Seen in {visible(source)}</Muted>
          </figcaption>
          <blockquote>
            <Written text={excerpt} spans={spansOf(excerpt, value ? [value] : [])} />
          </blockquote>
        </figure>
      ))}
    </li>
  );
}
