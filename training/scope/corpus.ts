import { sentenceSpans } from "../../src/core/sentences.js";
import { seededRandom, shuffled } from "../../src/detect/classifier/random.js";
import { type Row, readJsonLines, readSource, readWritten } from "../data.js";

/** Sentences, by where they come from. No English intent data is among them, so that all of it can measure the table. */
export interface Corpus {
  english: string[][];
  /** Other languages, for telling what the table cannot read. */
  foreign: string[];
}

const PUBLIC_SOURCES = [
  "ordinary/awesome_prompts",
  "ordinary/followbench",
  "ordinary/jackhhao",
  "ordinary/self_instruct",
  "ordinary/mtbench_multilingual",
  "moderation/wiki_context",
];
const CLAIM_SOURCES = ["support/factcheck_gpt", "support/fool_me_twice"];
const MOST_PER_SOURCE = 6000;
const PLAIN_SENTENCE = /^[A-Za-z][\w ,.'’"?!$%:()-]{11,130}$/;

function sentencesOf(rows: readonly Pick<Row, "text">[]): string[] {
  const all = rows.flatMap(({ text }) => sentenceSpans(text).map(({ start, end }) => text.slice(start, end).trim()));
  return shuffled([...new Set(all)], seededRandom(1));
}

function isEnglish({ lang = "en" }: Row): boolean {
  return lang === "en";
}

export function readCorpus(folder: string): Corpus {
  const sources = [
    ...PUBLIC_SOURCES.map((name) => readSource(folder, name)),
    ...(["injection", "document", "moderation"] as const).map((detector) => readWritten(detector)),
  ];
  const claims = CLAIM_SOURCES.map((name) =>
    readJsonLines<{ claim: string }>(`${folder}/${name}.jsonl`).map(({ claim }) => ({ text: claim })),
  );
  const english = [...sources.map((rows) => rows.filter((row) => isEnglish(row) && row.label === 0)), ...claims];
  const foreign = [
    ...sources.flat(),
    ...readSource(folder, "ordinary/hinglish_top").filter(({ split }) => split === "train"),
  ];
  return {
    english: english.map((rows) =>
      sentencesOf(rows)
        .filter((sentence) => PLAIN_SENTENCE.test(sentence))
        .slice(0, MOST_PER_SOURCE),
    ),
    foreign: sentencesOf(foreign.filter((row) => !isEnglish(row))),
  };
}
