import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readJsonLines } from "../../training/data.js";
import { ROOT } from "./paths.js";

/** Gives the next `count` texts of `size` characters. */
export type Texts = (size: number, count: number) => string[];

export const SIZES = { "150 B": 150, "2 KB": 2000, "100 KB": 100_000 };

/** Cuts texts from `source` one after another, and starts again at its end. */
function cutFrom(source: string): Texts {
  let at = 0;
  return (size, count) =>
    Array.from({ length: count }, () => {
      const start = at % (source.length - size);
      at += size;
      // Through bytes, so that each is a string of its own, as a request's is.
      return Buffer.from(source.slice(start, start + size)).toString();
    });
}

/** Passages of web pages from the data folder, or without one, this project's manual. Prints which. */
export function prose(data: string | undefined): Texts {
  const docs = join(ROOT, "docs");
  const passages = data
    ? readJsonLines<{ evidence: string }>(join(data, "support/factcheck_gpt.jsonl")).map(({ evidence }) => evidence)
    : readdirSync(docs)
        .filter((name) => name.endsWith(".md"))
        .map((name) => readFileSync(join(docs, name), "utf8"));
  console.log(`Text: ${data ? "web passages from support/factcheck_gpt" : "the pages in docs/"}\n`);
  return cutFrom([...new Set(passages)].join("\n"));
}

/** Text with an email address, a phone number or a card number in every sentence. */
export function contactDetails(): Texts {
  const sentences = Array.from({ length: 3000 }, (_, index) => [
    `Please send the receipt for that order to guest${index}@example.com today.`,
    `If nobody is at home, the driver can call 415-555-${1000 + index} instead.`,
    "The card that I paid with is 4111 1111 1111 1111, if that helps.",
  ]);
  return cutFrom(sentences.flat().join(" "));
}
