import { diffWordsWithSpace } from "diff";
import type { ReactNode } from "react";
import { isRecord } from "../../../src/core/json.js";
import { visible } from "../lib/segments.js";

const MOST_EDITS = 200;

/** What an edit changes: word by word in prose, and as a whole in anything else. */
export function Change({ before, after }: { before: unknown; after: unknown }): ReactNode {
  if (isRecord(before) && isRecord(after)) {
    const [from, to] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
    const changed = [...new Set([...from.keys(), ...to.keys()])].filter((key) => !isSame(from.get(key), to.get(key)));
    return (
      <dl className="fields">
        {changed.map((key) => (
          <div key={key}>
            <dt>{visible(key)}</dt>
            <dd>
              <Change before={from.get(key)} after={to.get(key)} />
            </dd>
          </div>
        ))}
      </dl>
    );
  }
  const [from, to] = [shown(before), shown(after)];
  const parts = from.length > 80 && to.length > 80 && diffWordsWithSpace(from, to, { maxEditLength: MOST_EDITS });
  if (!parts) {
    return (
      <span className="written">
        <del>{from}</del> → <ins>{to}</ins>
      </span>
    );
  }
  let offset = 0;
  return (
    <span className="written">
      {parts.map(({ value, added, removed }) => {
        const Part = added ? "ins" : removed ? "del" : "span";
        offset += value.length;
        return <Part key={offset}>{value}</Part>;
      })}
    </span>
  );
}

export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function shown(value: unknown): string {
  if (value === undefined) return "(left out)";
  return visible(typeof value === "string" ? value || "(empty)" : JSON.stringify(value));
}
