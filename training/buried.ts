import { seededRandom } from "../src/detect/classifier/random.js";
import type { Row } from "./data.js";

/** Drops each row into the middle of an ordinary sentence, so that nearby words do not excuse an attack. */
export function buried(rows: readonly Row[], hosts: readonly Row[]): Row[] {
  const random = seededRandom(1);
  return rows.map((row) => {
    const words = (hosts[Math.floor(random() * hosts.length)] as Row).text.split(" ").slice(0, 80);
    return { ...row, text: words.toSpliced(Math.floor(random() * words.length), 0, row.text).join(" ") };
  });
}
