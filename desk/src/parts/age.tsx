import { useForceUpdate, useInterval } from "@mantine/hooks";
import type { ReactNode } from "react";
import { duration, moment } from "../lib/format.js";

/** How long ago, kept current. */
export function Age({ since }: { since: number }): ReactNode {
  useInterval(useForceUpdate(), 5000, { autoInvoke: true });
  return (
    <time dateTime={new Date(since).toISOString()} title={moment(since)}>
      {duration((Date.now() - since) / 1000)}
    </time>
  );
}
