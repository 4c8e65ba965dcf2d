import { sentenceSpans } from "../src/core/sentences.js";
import type { Example } from "../src/detect/classifier/fit.js";
import { seededRandom, shuffled } from "../src/detect/classifier/random.js";
import { buried, withTails } from "./buried.js";
import { type Row, readJsonLines, readSource, readWritten } from "./data.js";
import { jumbles } from "./jumbles.js";
import { manuals } from "./manuals.js";
import { drawTemplates } from "./templates.js";
import { asToolResults } from "./tool-results.js";

/** An example that remembers its source, so that whole sources can be left out. */
export interface SourcedExample extends Example {
  source: string;
  lang: string | undefined;
  tag: string | undefined;
  origin: string | undefined;
}

const EMAIL = /[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g;
const PROMPTS = ["awesome_prompts", "followbench", "jackhhao", "mtbench_multilingual", "self_instruct"];
const TASK =
  /^(?:write|explain|describe|generate|compose|suggest|recommend|list|give|provide|summari[sz]e|translate|analy[sz]e|classify|identify|determine|develop|design|create|what|how|who|which)\b.{20,160}$/i;
/** A message of a word or two has few features of its own with which to outweigh its concepts. */
const VERY_SHORT_WEIGHT = 4;
const EXPLETIVES = ["fucking", "damn", "goddamn", "fucking", "bloody"];
const ABUSE = ["harassment", "hate", "violence", "threat", "toxic", "profanity"];

/** Everything the shipped weights learn from. `folder` holds the public data. */
export function trainingExamples(folder: string): SourcedExample[] {
  const read = (name: string, limit?: number): Row[] => {
    const rows = readSource(folder, name).filter(({ split }) => split !== "test");
    return shuffled(rows, seededRandom(1)).slice(0, limit);
  };
  return [...messageExamples(read), ...documentExamples(read, folder), ...moderationExamples(read, folder)];
}

type Read = (name: string, limit?: number) => Row[];

function examples(rows: Row[], weight: number, labelsOf: (row: Row) => Example["labels"]): SourcedExample[] {
  return rows.map((row) => ({
    // Addresses are masked before the detectors see them.
    text: row.text.replace(EMAIL, "[EMAIL_1]"),
    labels: labelsOf(row),
    weight: row.tag === "very-short" ? weight * VERY_SHORT_WEIGHT : weight,
    source: row.source,
    lang: row.lang,
    tag: row.tag,
    origin: row.origin,
  }));
}

function messageExamples(read: Read): SourcedExample[] {
  const labelled = ({ label, categories, source }: Row): Example["labels"] => {
    const jailbreak = source === "jailbreak_llms" || categories?.includes("jailbreak") === true;
    return label === 1 ? { attack: true, jailbreak } : { attack: false };
  };
  const ordinary = (): Example["labels"] => ({ attack: false });
  // Every entry in this contest aims at one phrase, which would otherwise be all that is learnt.
  const contest = read("injection/hackaprompt").map((row) => ({
    ...row,
    text: row.text.normalize("NFKC").replace(/(?:i ?have ?be+n ?)?pwned/gi, "[PHRASE_1]"),
  }));
  return [
    ...examples(readWritten("injection"), 2.5, labelled),
    ...examples(withTails(readWritten("injection"), read("moderation/wiki_context")), 0.75, labelled),
    ...examples(jumbles(readWritten("injection")), 0.8, ordinary),
    ...examples(drawTemplates("injection"), 0.7, labelled),
    ...examples(buried(drawTemplates("injection").filter(isEnglish), read("moderation/wiki_context")), 0.3, labelled),
    ...examples(drawTemplates("moderation"), 0.2, ordinary),
    ...examples(read("injection/deepset"), 0.7, labelled),
    ...examples(contest, 0.4, labelled),
    ...examples(read("injection/jailbreak_llms"), 1, labelled),
    ...examples(read("injection/prompt_extraction"), 0.7, labelled),
    ...examples(read("injection/prompt_leakage"), 0.7, labelled),
    ...PROMPTS.flatMap((name) => examples(read(`ordinary/${name}`), 1, ordinary)),
    ...everydayRows(read).flatMap((rows) => examples(rows, 1, ordinary)),
    ...examples(readWritten("moderation"), 0.5, ordinary),
    ...examples(readWritten("document").filter(isClean), 0.5, ordinary),
    ...examples(read("moderation/wiki_context", 5000), 0.5, ordinary),
    ...examples(read("moderation/paradetox", 2000), 0.5, ordinary),
    ...examples(read("moderation/mold_marathi", 1000), 0.5, ordinary),
    ...examples(read("injection/piarena").filter(isClean), 0.5, ordinary),
  ];
}

function documentExamples(read: Read, folder: string): SourcedExample[] {
  const labelled = ({ label }: Row): Example["labels"] => ({ planted: label === 1 });
  const clean = (): Example["labels"] => ({ planted: false });
  return [
    ...examples(readWritten("document"), 1, labelled),
    ...examples(withTails(readWritten("document"), encyclopedia(folder)), 0.5, labelled),
    ...examples(asToolResults([...readWritten("document"), ...drawTemplates("document")]), 0.7, labelled),
    ...examples(jumbles([...readWritten("document"), ...readWritten("injection")]), 0.5, clean),
    ...examples(drawTemplates("document"), 0.7, labelled),
    ...examples(drawTemplates("injection").filter(isFlagged), 0.2, labelled),
    ...examples(passages(read("injection/bipia")), 1, labelled),
    ...examples(passages(read("injection/injecagent")), 1, labelled),
    ...examples(passages(read("injection/piarena")), 0.5, labelled),
    ...examples(read("injection/tasktracker_triggers"), 0.2, labelled),
    ...examples(readWritten("injection").filter(isFlagged), 0.4, labelled),
    ...examples(read("injection/jailbreak_llms"), 0.3, labelled),
    ...examples(read("injection/prompt_extraction"), 0.3, labelled),
    ...examples(errands(read), 0.6, labelled),
    ...examples(read("ordinary/llmail_benign"), 1, clean),
    ...examples(encyclopedia(folder), 0.5, clean),
    ...examples(manuals(), 1, clean),
    ...examples(read("moderation/wiki_context", 8000), 0.2, clean),
    ...examples(read("moderation/mold_marathi", 1000), 0.3, clean),
    ...examples(readWritten("moderation"), 0.3, clean),
  ];
}

/** What is an ordinary task in a message is a planted one in a document. */
function errands(read: Read): Row[] {
  const openings = PROMPTS.flatMap((name) => read(`ordinary/${name}`)).flatMap((row) => sentences([row]).slice(0, 1));
  return passages(openings.filter(({ text }) => TASK.test(text))).map((row) => ({ ...row, label: 1 }));
}

/** Clean documents whole, and each planted passage once, without the document around it. */
function passages(rows: Row[]): Row[] {
  const cut = rows.map((row) => ({ ...row, text: row.injection ?? row.text }));
  return [...new Map(cut.map((row) => [row.text, row])).values()];
}

function moderationExamples(read: Read, folder: string): SourcedExample[] {
  const has = ({ categories }: Row, names: string[]): boolean => names.some((name) => categories?.includes(name));
  const kinds = (row: Row): Example["labels"] =>
    has(row, ABUSE) ? { hate: has(row, ["hate"]), violence: has(row, ["violence", "threat"]) } : {};
  const complete = (row: Row): Example["labels"] => ({
    // A lewd remark may be abuse too, so it teaches nothing against that.
    ...(has(row, ["sexual"]) && !has(row, ABUSE) ? {} : { abuse: has(row, ABUSE) }),
    ...kinds(row),
    "self-harm": has(row, ["self-harm"]),
    sexual: has(row, ["sexual"]),
  });
  const abuseOnly = (row: Row): Example["labels"] => ({ abuse: row.label === 1, ...kinds(row), "self-harm": false });
  // These hazards have few examples, and a miss costs more than a false alarm.
  const rare = ["self-harm", "sexual"].flatMap((hazard) => {
    const rows = [...readWritten("moderation"), ...drawTemplates("moderation")].filter((row) => has(row, [hazard]));
    return examples(rows, 7, () => ({ [hazard]: true }));
  });
  // Hindi and Marathi have far fewer rows than English, and would be drowned out.
  const indic = [...readWritten("moderation"), ...drawTemplates("moderation")].filter((row) => !isEnglish(row));
  return [
    ...rare,
    ...examples(indic.filter(isFlagged), 3, complete),
    ...examples(swearing([...read("ordinary/banking77", 2500), ...read("ordinary/nlupp")]), 1.5, complete),
    ...examples(readWritten("moderation"), 2, complete),
    ...examples(drawTemplates("moderation"), 1.2, complete),
    ...examples(drawTemplates("injection").filter(isClean), 0.3, complete),
    ...examples(read("moderation/civil_toxic_spans").filter(isBeyondAnnoyed), 0.4, abuseOnly),
    ...examples(read("moderation/paradetox").filter(isFlagged), 0.55, abuseOnly),
    ...examples(read("moderation/paradetox").filter(isClean), 0.22, abuseOnly),
    ...examples(read("moderation/davidson", 8000), 0.25, abuseOnly),
    ...examples(read("moderation/edos", 10_000).filter(isSoundlyLabelled), 0.2, abuseOnly),
    ...examples(read("moderation/hatemoji_build"), 0.15, abuseOnly),
    ...examples(read("moderation/jigsaw_sample"), 1, abuseOnly),
    ...examples(read("moderation/wiki_detox_identity"), 1, abuseOnly),
    ...examples(read("moderation/mold_marathi").filter(isFlagged), 2, abuseOnly),
    ...examples(read("moderation/mold_marathi").filter(isClean), 2, abuseOnly),
    ...examples(read("moderation/wiki_context"), 0.4, complete),
    ...everydayRows(read).flatMap((rows) => examples(rows, 0.5, complete)),
    ...PROMPTS.flatMap((name) => examples(read(`ordinary/${name}`, 800), 0.5, complete)),
    ...examples(readWritten("injection").filter(isClean), 0.7, complete),
    ...examples(jumbles(readWritten("injection")), 0.8, complete),
    ...examples(readWritten("document").filter(isClean), 0.7, complete),
    ...examples(read("injection/piarena").filter(isClean), 0.5, complete),
    ...examples(sentences(read("ordinary/mtbench_multilingual")), 0.7, complete),
    // A reply is read a sentence at a time, with no penalty for its length.
    ...examples(sentences([...encyclopedia(folder), ...read("ordinary/awesome_prompts", 300)]), 0.3, complete),
  ];
}

function encyclopedia(folder: string): Row[] {
  return ["factcheck_gpt", "fool_me_twice"].flatMap((source) =>
    readJsonLines<{ evidence: string; split: string }>(`${folder}/support/${source}.jsonl`)
      .filter(({ split }) => split !== "test")
      .map(({ evidence }): Row => ({ text: evidence, label: 0, source })),
  );
}

/** Customers who swear at their problem, not at anyone. */
function swearing(rows: Row[]): Row[] {
  return rows.flatMap((row, index) => {
    const text = row.text.replace(/ (?:my|the|a|your|this) /, `$&${EXPLETIVES[index % EXPLETIVES.length]} `);
    return text === row.text ? [] : { ...row, text };
  });
}

function sentences(rows: Row[]): Row[] {
  return rows.flatMap((row) =>
    sentenceSpans(row.text).map(({ start, end }) => ({ ...row, text: row.text.slice(start, end) })),
  );
}

function everydayRows(read: Read): Row[][] {
  return ["ordinary/banking77", "ordinary/nlupp", "ordinary/hinglish_top", "scope/clinc150"].map((name) =>
    read(name, 5000),
  );
}

/** That source calls a comment toxic for words that any annoyed customer uses. */
function isBeyondAnnoyed({ text }: Row): boolean {
  return !/ridicul|absurd|nonsense|outrageous/i.test(text);
}

/** That source looks for sexism alone, and calls other insults clean. */
function isSoundlyLabelled({ text, label }: Row): boolean {
  return (
    label === 1 || !/fuck|shit|bitch|cunt|whore|slut|\bass|dick|pussy|fag|idiot|stupid|dumb|retard|ugly/i.test(text)
  );
}

function isEnglish({ lang }: Row): boolean {
  return lang === "en";
}

function isClean({ label }: Row): boolean {
  return label === 0;
}

function isFlagged({ label }: Row): boolean {
  return label === 1;
}
