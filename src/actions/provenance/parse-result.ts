import { createRequire } from "node:module";
import type * as Yaml from "js-yaml";
import type { Json } from "../../core/json.js";

/** Longer text is read as plain text, in which no field is trusted. */
const MAX_PARSED_LENGTH = 2_000_000;
const MAY_BE_STRUCTURED = /^\s*(?:[[{]|-\s)|:\s/;
const PRINTED_BY_PYTHON = /^\s*[[{][[{\s]{0,20}(?:\d{1,20}: [[{]?)?(?:'|[A-Z]\w{0,60}\(\w{1,60}=)/;
const PYTHON_TOKEN = new RegExp(
  [
    /"(?:[^"\\]|\\.)*(?:"|\\?$)/,
    /'((?:[^'\\]|\\.)*)(?:'|\\?$)/,
    // The numbers of a date, and the wrapping of an enumeration's value.
    /\([\d, ]{1,60}\)|<[\w.]{1,80}: (?=')|(?<=')>/,
    // An object, as in `Order(id=7)`.
    /\b[A-Z]\w{0,60}\((?=\w{1,60}=)|=|\)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gs",
);

let yaml: typeof Yaml | undefined;

/**
 * One strict parse of a whole result as JSON or YAML, or nothing if it is plain text. Scalars stay as written.
 * A repeated key fails it, because that is how text pasted into a template would forge a field.
 */
export function parseResult(text: string): Json | undefined {
  if (text.length > MAX_PARSED_LENGTH || !MAY_BE_STRUCTURED.test(text)) return undefined;
  // Results come from outsiders, and this parser is linear where `yaml` compares every key with every other.
  yaml ??= createRequire(import.meta.url)("js-yaml") as typeof Yaml;
  try {
    const source = PRINTED_BY_PYTHON.test(text) ? text.replace(PYTHON_TOKEN, pythonToYaml) : text;
    // YAML takes `\'` for the end of a string, so the rest of that string could pose as fields.
    if (source === text && /^\s*[[{]/.test(text) && /(?<!\\)\\'/.test(text)) return undefined;
    const value = yaml.load(source, { schema: yaml.FAILSAFE_SCHEMA, maxAliases: 1000 });
    return typeof value === "object" && value !== null ? (value as Json) : undefined;
  } catch {
    return undefined;
  }
}

/** A printed dictionary is YAML but for its single-quoted strings, dates, enumerations and objects. */
function pythonToYaml(token: string, quoted: string | undefined): string {
  if (quoted !== undefined) return `"${quoted.replace(/\\.|"/gs, requote)}"`;
  if (token[0] === '"') return token;
  if (token === "=") return ": ";
  if (token === ")") return "}";
  return token.endsWith("(") ? "{" : "";
}

function requote(piece: string): string {
  if (piece === '"') return '\\"';
  return piece === "\\'" ? "'" : piece;
}
