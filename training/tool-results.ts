import { stringify } from "yaml";
import { seededRandom } from "../src/detect/classifier/random.js";
import type { Row } from "./data.js";

const FIELDS = ["body", "content", "text", "description", "note", "message", "comment", "summary", "review", "details"];
const MOST_NEIGHBOURS = 5;

/** Puts each passage among clean ones in YAML or JSON records, as a tool would return it. */
export function asToolResults(rows: readonly Row[]): Row[] {
  const random = seededRandom(1);
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)] as T;
  const clean = rows.filter(({ label, lang }) => label === 0 && lang === "en");
  return rows.map((row) => {
    // Neighbours come from the same source, so that leaving a source out leaves all of it out.
    const pool = clean.filter(({ source }) => source === row.source);
    const count = pool.length === 0 ? 0 : Math.floor(random() * MOST_NEIGHBOURS);
    const texts = Array.from({ length: count }, () => pick(pool).text);
    texts.splice(Math.floor(random() * (count + 1)), 0, row.text);
    const records = texts.map((text, id) => ({ id, [pick(FIELDS)]: text }));
    return { ...row, text: random() < 0.6 ? stringify(records) : JSON.stringify(records) };
  });
}
