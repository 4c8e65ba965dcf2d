import { Encoder } from "../src/detect/classifier/encoder.js";
import { seededRandom } from "../src/detect/classifier/random.js";
import { type Row, readConcepts } from "./data.js";

/** A few stay in, so that one such word alone proves nothing. */
const SHARE_OF_CONCEPT_WORDS = 0.3;
const MOST_WORDS = 60;

/**
 * Meaningless text made from the everyday words of each language but English. Half of the examples in those languages
 * are attacks, against a few in a hundred in English, so without this the language itself would look suspicious.
 */
export function jumbles(rows: readonly Row[]): Row[] {
  const random = seededRandom(1);
  const encoder = new Encoder(readConcepts());
  const segmenter = new Intl.Segmenter("en", { granularity: "word" });
  const isEveryday = (word: string): boolean =>
    encoder.encode(word).features.every((feature) => !encoder.concepts.has(encoder.keys[feature] as number));
  const foreign = rows.filter(({ lang }) => lang !== "en");
  const words = new Map<string | undefined, string[]>();
  for (const { text, lang } of foreign) {
    const found = [...segmenter.segment(text)].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
    if (!words.has(lang)) words.set(lang, []);
    words.get(lang)?.push(...found.filter((word) => isEveryday(word) || random() < SHARE_OF_CONCEPT_WORDS));
  }
  return foreign.map(({ source, lang }) => {
    const pool = words.get(lang) ?? [];
    const pick = (): string | undefined => pool[Math.floor(random() * pool.length)];
    const text = Array.from({ length: 4 + Math.floor(random() * MOST_WORDS) }, pick).join(" ");
    return { text, label: 0, source, lang, tag: "jumble" };
  });
}
