import "@mantine/charts/styles.css";
import { SegmentedControl } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Overview } from "../../../src/server/figures/overview.js";
import { get } from "../lib/api.js";
import { amount, duration, percent } from "../lib/format.js";
import { useWaiting } from "../lib/queries.js";
import { Page, Pending } from "../parts/blocks.js";
import type { Tone } from "../parts/tag.js";
import { Chart } from "./chart.js";
import { Budgets, Overturns } from "./meters.js";

type Point = Overview["series"][number];

const RANGES = [
  { value: "day", label: "24 hours" },
  { value: "week", label: "7 days" },
  { value: "month", label: "30 days" },
];

const LABELS = {
  hour: new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
  day: new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" }),
};

export function OverviewPage(): ReactNode {
  const [range, setRange] = useState("day");
  const { data, error } = useQuery({
    queryKey: ["overview", range],
    queryFn: () => get<Overview>("overview", { range }),
    placeholderData: keepPreviousData,
    refetchInterval: 5000,
  });
  return (
    <Page
      title="Overview"
      aside={<SegmentedControl aria-label="Period" size="xs" data={RANGES} value={range} onChange={setRange} />}
    >
      {data ? <Figures {...data} /> : <Pending error={error} />}
    </Page>
  );
}

function Figures({ step, series, waits, checks, budgets }: Overview): ReactNode {
  const { data: waiting } = useWaiting();
  const over = (read: (point: Point) => Record<string, number>) =>
    series.map((point) => ({ label: LABELS[step].format(point.at), values: read(point) }));
  const total = (read: (point: Point) => Record<string, number>): number =>
    series.flatMap((point) => Object.values(read(point))).reduce((sum, value) => sum + value, 0);
  const decided = total(({ decisions }) => decisions);
  const perDecision = (sum: number, word: (value: number) => string): string => (decided ? word(sum / decided) : "–");
  const bands = waits.map(({ underSeconds, count }) => ({
    label: underSeconds === undefined ? "longer" : `< ${duration(underSeconds)}`,
    values: { tickets: count },
  }));
  const cost = total(({ spend }) => ({ cost: spend.cost ?? 0 }));
  return (
    <>
      <dl className="stats">
        <Stat label="Waiting now">{amount(waiting?.total ?? 0)}</Stat>
        <Stat label="Overdue now" tone={waiting?.overdue ? "red" : undefined}>
          {amount(waiting?.overdue ?? 0)}
        </Stat>
        <Stat label="Texts checked">{amount(total(({ verdicts }) => verdicts))}</Stat>
        <Stat label="Tickets decided">{amount(decided)}</Stat>
        <Stat label="Average wait">
          {perDecision(
            total(({ waitedSeconds }) => ({ waitedSeconds })),
            duration,
          )}
        </Stat>
        <Stat label="Approved as is">
          {perDecision(
            total(({ decisions }) => ({ approved: decisions.approved ?? 0 })),
            percent,
          )}
        </Stat>
      </dl>
      <div className="cards">
        <Chart
          title="Verdicts on text"
          rows={over(({ verdicts }) => verdicts)}
          colours={{ pass: "pine.4", redact: "blue.5", review: "yellow.6", block: "red.7", route: "violet.5" }}
        />
        <Chart
          title="Actions at the gate"
          rows={over(({ calls }) => calls)}
          colours={{ run: "pine.4", held: "yellow.6", blocked: "red.7" }}
        />
        <Chart title="How long tickets waited" rows={bands} colours={{ tickets: "blue.5" }} />
        <Overturns checks={checks} />
        <Budgets budgets={budgets} />
        <Chart
          title={cost > 0 ? "Model cost" : "Model tokens"}
          rows={over(({ spend }) => spend)}
          colours={{ [cost > 0 ? "cost" : "tokens"]: "violet.4" }}
        />
      </div>
    </>
  );
}

function Stat({ label, tone, children }: { label: string; tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <div className="card" data-tone={tone}>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}
