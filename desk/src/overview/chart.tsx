import { BarChart } from "@mantine/charts";
import { Box, Group, VisuallyHidden } from "@mantine/core";
import { IconChartBarOff } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { amount } from "../lib/format.js";
import { Card, Empty, Muted } from "../parts/blocks.js";

interface ChartProps {
  title: string;
  rows: { label: string; values: Record<string, number> }[];
  /** The values to stack, in order, each with its colour. */
  colours: Record<string, string>;
}

const COMPACT = new Intl.NumberFormat(undefined, { notation: "compact" });

export function Legend({ colours }: Pick<ChartProps, "colours">): ReactNode {
  return (
    <Group gap="sm">
      {Object.entries(colours).map(([name, colour]) => (
        <Group key={name} gap={4}>
          <Box w={9} h={9} bdrs={2} bg={colour} />
          <Muted>{name}</Muted>
        </Group>
      ))}
    </Group>
  );
}

/** Stacked bars, with the same figures as a table for screen readers. */
export function Chart({ title, rows, colours }: ChartProps): ReactNode {
  const names = Object.keys(colours);
  if (!rows.some(({ values }) => names.some((name) => values[name]))) {
    return (
      <Card title={title}>
        <Empty icon={IconChartBarOff} title="Nothing in this period" />
      </Card>
    );
  }
  return (
    <Card title={title} aside={names.length > 1 && <Legend colours={colours} />}>
      <BarChart
        aria-hidden
        h={210}
        type="stacked"
        dataKey="label"
        data={rows.map(({ label, values }) => ({
          ...Object.fromEntries(names.map((name) => [name, 0])),
          ...values,
          label,
        }))}
        series={Object.entries(colours).map(([name, color]) => ({ name, color }))}
        valueFormatter={amount}
        textColor="var(--muted)"
        gridColor="var(--line)"
        tickLine="none"
        maxBarWidth={44}
        xAxisProps={{ minTickGap: 14 }}
        yAxisProps={{ width: 40, allowDecimals: names.includes("cost"), tickFormatter: COMPACT.format }}
        barChartProps={{ accessibilityLayer: false }}
      />
      <VisuallyHidden component="div">
        <table>
          <thead>
            <tr>
              {[title, ...names].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ label, values }) => (
              <tr key={label}>
                <th scope="row">{label}</th>
                {names.map((name) => (
                  <td key={name}>{amount(values[name] ?? 0)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </VisuallyHidden>
    </Card>
  );
}
