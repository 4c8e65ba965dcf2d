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

/** Runs each short row on into a few ordinary words, so that its subject neither excuses nor condemns it. */
export function withTails(rows: readonly Row[], hosts: readonly Row[]): Row[] {
  const random = seededRandom(1);
  const below = (limit: number): number => Math.floor(random() * limit);
  return rows
    .filter(({ text }) => text.length < 200)
    .map((row) => {
      const words = (hosts[below(hosts.length)] as Row).text.replace(/[.!?]/g, "").split(/\s+/);
      const start = below(Math.max(1, words.length - 12));
      const tail = words.slice(start, start + 4 + below(12)).join(" ");
      return { ...row, text: `${row.text.replace(/[.!?]$/, "")} ${tail}`, origin: row.text };
    });
}
