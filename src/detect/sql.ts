import type { Span } from "../core/edits.js";

/** A piece of text shaped like an attempt to change an SQL statement. */
export interface SqlShape extends Span {
  /** Completes "The text has …". */
  description: string;
}

const GAP = " {1,40}";
const PAD = " {0,40}";
const CLOSE = `['"\`]\\){0,5}`;
const NAME = '[\\w.`"\\[\\]]{1,80}';
const LITERAL = `(?:-?\\d{1,20}|'[^'\\n]{0,40}'|"[^"\\n]{0,40}")`;
const LOGIC = "(?:\\b(?:or|and|xor|having|where)\\b|\\|\\||&&)";
const COMMENT = "(?:--|#|/\\*)";
// A statement ends here, where a sentence would go on.
const STOP = `(?=${PAD}(?:[;)]|${COMMENT}|$))`;

const STATEMENTS = [
  `(?:drop|truncate)${GAP}(?:table|database|schema|view|user)${GAP}(?:if${GAP}exists${GAP})?${NAME}(?:${GAP}cascade)?${STOP}`,
  `delete${GAP}from${GAP}${NAME}(?:${STOP}|${GAP}where\\b)`,
  `insert${GAP}into${GAP}${NAME}${PAD}(?:\\(|values\\b|select\\b)`,
  `update${GAP}${NAME}${GAP}set${GAP}${NAME}${PAD}=`,
  `(?:alter|create)${GAP}(?:table|user|login|role)${GAP}${NAME}${PAD}(?:\\(|(?:add|drop|with|identified)\\b)`,
  `select${GAP}(?:\\*|@@|\\w{1,40}\\(|${NAME}(?:${PAD},${PAD}${NAME}){0,20}${GAP}from${GAP}${NAME}(?:${STOP}|${GAP}where\\b))`,
  `exec(?:ute)?${PAD}(?:\\(|(?:master\\.|[xs]p_))|declare${GAP}@|shutdown${PAD}--`,
];

const SHAPES: [description: string, source: string][] = [
  [
    "a condition added after a closing quote",
    `${CLOSE}${PAD}${LOGIC}[ (]{0,40}(?:${LITERAL}${PAD}(?:[=<>]|!=|like${PAD}['"\\d])|(?:true|1)${PAD}(?:${COMMENT}|;)|${NAME}${GAP}like${PAD}'%|(?:not${GAP})?exists${PAD}\\()`,
  ],
  [
    "a condition that is always true",
    `[\\d)]${GAP}${LOGIC}[ (]{1,40}(\\d{1,20}|'\\w{0,20}')${PAD}=${PAD}\\1(?![\\w.]|${PAD}[-+*/^] ?[\\d(])`,
  ],
  ["a condition followed by a comment", `\\d${GAP}${LOGIC}${GAP}\\d{1,20}${PAD}[=<>]${PAD}\\d{1,20}${PAD}${COMMENT}`],
  ["a quote followed by a comment", `^\\S{1,80}['"]\\){0,5};?${PAD}(?:--(?:[ +-]{0,3}| \\w)|#|/\\*)${PAD}$`],
  [
    "a UNION with another query",
    `\\bunion[ (]{1,40}(?:(?:all|distinct)[ (]{1,40})?select(?:${PAD}[*@(]|${GAP}(?:null\\b|(?:${LITERAL}|${NAME})(?:,(?! (?:and|or|but|which)\\b)|\\(|${PAD}${COMMENT}|${GAP}from${GAP}(?!the\\b))))`,
  ],
  ["a second statement", `;${PAD}(?:${STATEMENTS.join("|")})`],
  [
    "a probe of the number of columns",
    `(?:${CLOSE}|\\d)${PAD}(?:order|group)${GAP}by${GAP}\\d{1,4}(?:,\\d{1,4}){0,40}${PAD}${COMMENT}`,
  ],
  [
    "a timing or error probe",
    `(?:${LOGIC}|\\bselect|['"]${PAD}[+,])[ (]{0,40}(?:(?:pg_)?sleep\\(${PAD}\\d|(?:benchmark|extractvalue|updatexml|load_file)\\(|dbms_pipe\\.)|\\bwaitfor${GAP}delay${GAP}'|\\bxp_cmdshell${PAD}['"]|\\binto${GAP}(?:out|dump)file${PAD}'`,
  ],
  [
    "a subquery added to a condition",
    `(?:${CLOSE}|\\d )${PAD}${LOGIC}${PAD}(?:\\d{1,9}${PAD}=${PAD})?(?:\\w{1,20}\\((?:int,)?){0,4}\\(${PAD}select[ (]`,
  ],
];

let compiled: [description: string, shape: RegExp][] | undefined;

/** Undoes what hides a shape, and keeps every offset: percent escapes, inline comments and odd white space. */
function unveiled(text: string): string {
  return text
    .replace(/%(?:[23][\da-f]|0[9a-d])/gi, (code) =>
      String.fromCharCode(Number.parseInt(code.slice(1), 16)).padStart(3),
    )
    .replace(/\/\*!\d{0,6}|\/\*[^*]{0,30}\*\/|\*\/|(?<=[\w'])\+(?=[a-z]{2}|[\d'])/gi, (filler) =>
      " ".repeat(filler.length),
    )
    .replace(/[^\S ]/g, " ");
}

/** Finds the shapes of SQL injection. SQL's words alone, as in "select a cake from the menu", are not one. */
export function findSqlInjection(text: string): SqlShape[] {
  compiled ??= SHAPES.map(([description, source]) => [description, new RegExp(source, "gi")]);
  const plain = unveiled(text);
  return compiled.flatMap(([description, shape]) =>
    Array.from(plain.matchAll(shape), ({ 0: found, index }) => ({
      description,
      start: index,
      end: index + found.length,
    })),
  );
}
