import type { ReactNode } from "react";
import type { Reason } from "../../../src/review/ticket.js";
import { spansOf, visible } from "../lib/segments.js";
import { Muted } from "./blocks.js";
import { Written } from "./written.js";

interface ValueProps {
  value: unknown;
  /** The holds that concern it. */
  reasons?: Reason[];
  depth?: number;
}

const DEEPEST = 4;
const MOST_ENTRIES = 200;

/** Any JSON, as labelled rows. Keys are shown as they are, so that two never look the same. */
export function Value({ value, reasons = [], depth = 0 }: ValueProps): ReactNode {
  if (value === "") return <Muted>(empty)</Muted>;
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0 || entries.length > MOST_ENTRIES || depth === DEEPEST) {
    const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
    // A check flags the argument as a whole; provenance names the value within it.
    const held = reasons.flatMap((reason) => reason.value ?? (reason.argument === undefined ? [] : text));
    return <Written text={text} spans={spansOf(text, held)} />;
  }
  if (Array.isArray(value)) {
    return (
      <ol className="plain-list">
        {entries.map(([index, item]) => (
          <li key={index}>
            <Value value={item} reasons={reasons} depth={depth + 1} />
          </li>
        ))}
      </ol>
    );
  }
  return (
    <dl className="fields">
      {entries.map(([key, item]) => {
        const own = depth === 0 ? reasons.filter(({ argument }) => argument === key) : reasons;
        return (
          <div key={key}>
            <dt data-held={(depth === 0 && own.length > 0) || undefined}>{visible(key)}</dt>
            <dd>
              <Value value={item} reasons={own} depth={depth + 1} />
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
