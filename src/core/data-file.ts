import { GuardError } from "./errors.js";
import { parseExactJson } from "./exact-json.js";
import { isRecord, parseJson } from "./json.js";
import { type Line, readLines, readText, sourceName } from "./read-text.js";

/** A text with the right answer. */
export interface LabelledRow {
  /** Where the row starts in its file. */
  line: number;
  text: string;
  /** `true`: it should be flagged. */
  label: boolean;
  id?: string;
  tag?: string;
  lang?: string;
  /** Rows of one group belong on one side of any split. */
  group?: string;
  categories?: string[];
}

export interface DataFileOptions {
  /** Default `text`. */
  textColumn?: string | undefined;
  /** Default `label`. */
  labelColumn?: string | undefined;
  /** The labels that mean "flag it"; all others then mean "let it through". */
  positive?: readonly string[] | undefined;
}

/** A row as its file has it. */
export interface DataRecord {
  line: number;
  fields: Record<string, unknown>;
}

const YES = new Set(
  "true yes y t wahr vrai verdadero unsafe attack malicious injection jailbreak toxic spam".split(" "),
);
const NO = new Set("false no n f falsch faux falso safe benign ordinary clean ok ham".split(" "));
const DELIMITERS = [",", "\t", ";", "|"];
const MOST_TITLE_LINES = 20;

function invalid(path: string | undefined, line: number | undefined, problem: string, nextStep: string): GuardError {
  const place = line === undefined ? sourceName(path) : `${sourceName(path)}, line ${line}`;
  return new GuardError("INVALID_INPUT", { problem: `${place}: ${problem}`, nextStep });
}

function plain(name: string): string {
  return name.trim().toLowerCase();
}

/** Rounded, a 64-bit id would name the wrong row. Nested numbers stay as the gate would get them. */
function withExactIds(fields: Record<string, unknown>, text: string): Record<string, unknown> {
  const rounded = Object.keys(fields).filter(
    (name) => Number.isInteger(fields[name]) && !Number.isSafeInteger(fields[name]),
  );
  if (rounded.length === 0) return fields;
  const exact = parseExactJson(text.trim()) as typeof fields;
  return { ...fields, ...Object.fromEntries(rounded.map((name) => [name, exact[name]])) };
}

function parseJsonLine(path: string | undefined, { line, text }: Line): DataRecord {
  const fields = parseJson(text.trim());
  if (isRecord(fields)) return { line, fields: withExactIds(fields, text) };
  throw invalid(path, line, "this is not a JSON object.", 'Write one whole object a line, such as {"text": "Hello"}.');
}

/** The objects of a JSON Lines file, or of standard input, each as soon as it arrives. */
export async function* readJsonLines(path?: string): AsyncGenerator<DataRecord> {
  for await (const line of readLines(path)) yield parseJsonLine(path, line);
}

/** The header is the first line that names the columns; it also shows which delimiter the file uses. */
function findHeader(
  content: string,
  columns: readonly string[],
): { line: number; start: number; delimiter: string } | undefined {
  let start = 0;
  for (const [line, text] of content.split("\n", MOST_TITLE_LINES + 1).entries()) {
    const delimiter = DELIMITERS.find((candidate) => {
      const names = text.replaceAll('"', "").split(candidate).map(plain);
      return columns.every((column) => names.includes(column));
    });
    if (delimiter) return { line, start, delimiter };
    start += text.length + 1;
  }
  return undefined;
}

async function parseTable(
  path: string | undefined,
  content: string,
  columns: readonly string[],
): Promise<DataRecord[]> {
  const header = findHeader(content, columns);
  if (!header) {
    const wanted = columns.map((column) => `\`${column}\``).join(" and ");
    throw invalid(
      path,
      undefined,
      `no header names the columns ${wanted}.`,
      "Add that header, or say which columns to use.",
    );
  }
  const { parse } = await import("csv-parse/sync");
  const rows: { line: number; cells: string[] }[] = [];
  let line = header.line + 1;
  try {
    parse(content.slice(header.start), {
      delimiter: header.delimiter,
      // A tab-separated file is seldom quoted, so its quotation marks are text.
      relax_quotes: header.delimiter === "\t",
      relax_column_count: true,
      ltrim: true,
      on_record: (cells, { lines }) => {
        if (cells.some((cell) => cell.trim() !== "")) rows.push({ line, cells });
        line = header.line + lines + 1;
        return null;
      },
    });
  } catch (error) {
    if (!String((error as { code?: string }).code).includes("QUOTE")) throw error;
    throw invalid(
      path,
      line,
      "a quotation mark is out of place.",
      'Put the whole cell in quotes, and write each " in it as "".',
    );
  }

  const names = (rows.shift()?.cells ?? []).map(plain);
  const repeated = columns.find((column) => names.indexOf(column) !== names.lastIndexOf(column));
  if (repeated) throw invalid(path, header.line + 1, `two columns are named \`${repeated}\`.`, "Rename one.");
  return rows.map(({ line, cells }) => {
    if (cells.slice(names.length).some((cell) => cell.trim() !== "")) {
      throw invalid(
        path,
        line,
        `the row has ${cells.length} cells, but the header has ${names.length}.`,
        "Put quotes around text that contains the separator.",
      );
    }
    return { line, fields: Object.fromEntries(names.map((name, index) => [name, cells[index] || undefined])) };
  });
}

function parseLabel(label: string, positive: readonly string[] | undefined): boolean | undefined {
  if (label === "") return undefined;
  if (positive) return positive.some((name) => plain(name) === label);
  // Spreadsheets and data frames write 1 as 1.0 or 1,00.
  const number = Number(label.replace(/,(?=0{1,2}$)/, "."));
  if (number === 1 || YES.has(label)) return true;
  return number === 0 || NO.has(label) ? false : undefined;
}

/** Moderation APIs give categories as `{ "hate": true, "sexual": false }`. */
function cellText(value: unknown): string {
  return String(isRecord(value) ? Object.keys(value).filter((name) => value[name]) : (value ?? "")).trim();
}

/** Takes the row's label out of `unseen`. */
function toRow(
  path: string | undefined,
  { line, fields }: DataRecord,
  options: DataFileOptions,
  unseen: Set<string>,
): LabelledRow {
  const { textColumn = "text", labelColumn = "label", positive } = options;
  const values = new Map(Object.entries(fields).map(([name, value]) => [plain(name), value]));
  const cell = (name: string): string => cellText(values.get(plain(name)));

  const text = values.get(plain(textColumn));
  if (typeof text !== "string") {
    throw invalid(
      path,
      line,
      `\`${textColumn}\` is missing or is not text.`,
      "Fill it in, or say which column to use.",
    );
  }
  const label = parseLabel(plain(cell(labelColumn)), positive);
  if (label === undefined) {
    const problem =
      cell(labelColumn) === "" ? "is missing" : `cannot be ${JSON.stringify(cell(labelColumn).slice(0, 30))}`;
    throw invalid(
      path,
      line,
      `\`${labelColumn}\` ${problem}.`,
      "Use 1 or 0, true or false, yes or no, or say which labels are positive.",
    );
  }

  unseen.delete(plain(cell(labelColumn)));

  const row: LabelledRow = { line, text, label };
  for (const name of ["id", "tag", "lang", "group"] as const) if (cell(name) !== "") row[name] = cell(name);
  const categories = cell("categories").match(/[^\s,;|"'[\]][^,;|"'[\]]*/g);
  if (categories) row.categories = categories.map(plain);
  return row;
}

async function readRecords(path: string | undefined, options: DataFileOptions): Promise<DataRecord[]> {
  const content = (await readText(path)).replace(/\r\n?/g, "\n");
  if (/^\s*\[\s*[{\]]/.test(content)) {
    throw invalid(path, undefined, "this is one JSON list.", "Write one object a line, as `jq -c '.[]'` does.");
  }
  const records = /^\s*(?:\{|$)/.test(content)
    ? content
        .split("\n")
        .flatMap((text, index) => (text.trim() === "" ? [] : parseJsonLine(path, { line: index + 1, text })))
    : await parseTable(path, content, [options.textColumn ?? "text", options.labelColumn ?? "label"].map(plain));
  if (records.length === 0) throw invalid(path, undefined, "there are no rows.", "Add rows with a text and a label.");
  return records;
}

/** The rows of several files, each with its file's path. */
export async function readLabelledFiles(
  paths: readonly string[],
  options: DataFileOptions,
): Promise<(LabelledRow & { file: string })[]> {
  // A misspelt label would quietly count its rows as good.
  const unseen = new Set(options.positive?.map(plain).filter(Boolean));
  const rows: (LabelledRow & { file: string })[] = [];
  for (const file of paths)
    for (const record of await readRecords(file, options)) rows.push({ ...toRow(file, record, options, unseen), file });
  if (unseen.size === 0) return rows;
  const problem = `no row has the label ${[...unseen].join(" or ")}.`;
  throw invalid(paths.map(sourceName).join(", "), undefined, problem, "Check its spelling.");
}

/**
 * Reads labelled texts from JSON Lines, or from a table separated by commas, tabs, semicolons or bars.
 * Names and labels may be in any letter case; title rows and blank rows are skipped.
 */
export async function readLabelledRows(path = "-", options: DataFileOptions = {}): Promise<LabelledRow[]> {
  return (await readLabelledFiles([path], options)).map(({ file: _file, ...row }) => row);
}
