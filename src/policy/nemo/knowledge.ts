import { basename } from "node:path";
import type { Source } from "../../core/check.js";
import { embed } from "../../detect/scope/clauses.js";
import { dot } from "../../detect/scope/vectors.js";
import { windowSpans } from "../../judges/windows.js";
import { readPolicyText } from "../yaml-file.js";

const PASSAGE_CHARS = 1200;
const PASSAGES_RETRIEVED = 3;

/** Cuts Markdown files into passages under their headings, and finds those nearest in meaning to a question. */
export async function knowledgeBase(files: string[]): Promise<(question: string) => Source[]> {
  const passages: (Source & { meaning: Float32Array })[] = [];
  for (const file of files) {
    for (const section of (await readPolicyText(file)).split(/^(?=#{1,6} )/m)) {
      const heading = /^#.*\n?/.exec(section)?.[0] ?? "";
      const body = section.slice(heading.length).trim();
      for (const { start, end } of body ? windowSpans(body, PASSAGE_CHARS) : []) {
        const text = heading + body.slice(start, end);
        passages.push({ id: `${basename(file)}#${passages.length + 1}`, text, meaning: embed(text) });
      }
    }
  }
  return (question) => {
    const asked = embed(question);
    return passages
      .map(({ meaning, ...source }) => ({ source, nearness: dot(asked, meaning) }))
      .toSorted((a, b) => b.nearness - a.nearness)
      .slice(0, PASSAGES_RETRIEVED)
      .map(({ source }) => source);
  };
}
