import { Group, Progress, Stack, Text } from "@mantine/core";
import { IconChartBarOff } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Overview } from "../../../src/server/figures/overview.js";
import { amount, humanise, percent } from "../lib/format.js";
import { visible } from "../lib/segments.js";
import { Card, Empty, Muted } from "../parts/blocks.js";
import { Tag } from "../parts/tag.js";
import { SOURCES } from "../ticket/reasons.js";
import { Legend } from "./chart.js";

const DECISION_COLOURS = { approved: "pine.4", edited: "yellow.6", rejected: "red.7" };
const PERIODS = { task: "per task", conversation: "per conversation", user: "today, highest user", day: "today" };

function Meter({ label, figure, children }: { label: string; figure: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div>
      <Group justify="space-between" gap={4} mb={children ? 4 : 0}>
        <Text fz="sm" className="written">
          {label}
        </Text>
        <Muted>{figure}</Muted>
      </Group>
      {children}
    </div>
  );
}

export function Overturns({ checks }: Pick<Overview, "checks">): ReactNode {
  return (
    <Card title="Overturn rate per check" aside={<Legend colours={DECISION_COLOURS} />}>
      <Stack gap="sm">
        {checks.length === 0 && <Empty icon={IconChartBarOff} title="No decisions in this period" />}
        {checks.map(({ name, ...counts }) => {
          const total = counts.approved + counts.edited + counts.rejected;
          return (
            <Meter
              key={name}
              label={visible(humanise(SOURCES[name] ?? name))}
              figure={`${percent(counts.approved / total)} of ${amount(total)} overturned`}
            >
              <Progress.Root>
                {(["approved", "edited", "rejected"] as const).map((decision) => (
                  <Progress.Section
                    key={decision}
                    aria-label={decision}
                    value={(100 * counts[decision]) / total}
                    color={DECISION_COLOURS[decision]}
                  />
                ))}
              </Progress.Root>
            </Meter>
          );
        })}
        {checks.length > 0 && <Muted>A hold is overturned when a reviewer approves it unchanged.</Muted>}
      </Stack>
    </Card>
  );
}

export function Budgets({ budgets }: Pick<Overview, "budgets">): ReactNode {
  const daily = (budget: Overview["budgets"][number]): number => Number(budget.used !== undefined);
  return (
    <Card title="Spend against budgets" aside={<Muted>days are UTC</Muted>}>
      <Stack gap="sm">
        {budgets
          .toSorted((a, b) => daily(b) - daily(a))
          .map(({ scope, meter, amount: limit, used, stops }) => {
            const label = `${humanise(meter)}, ${PERIODS[scope]}`;
            const share = (used ?? 0) / limit;
            const figure = (
              <>
                {stops > 0 && <Tag tone="red">reached {amount(stops)}×</Tag>}{" "}
                {used === undefined ? "up to" : `${amount(used)} of`} {amount(limit)}
              </>
            );
            return (
              <Meter key={label} label={label} figure={figure}>
                {used !== undefined && (
                  <Progress
                    aria-label={label}
                    value={Math.min(100, share * 100)}
                    color={share >= 1 ? "red.7" : share >= 0.8 ? "yellow.6" : "pine.4"}
                  />
                )}
              </Meter>
            );
          })}
      </Stack>
    </Card>
  );
}
