import { z } from "zod";
import { isRecord } from "../core/json.js";
import { suggest } from "./suggest.js";
import type { Path, YamlFile } from "./yaml-file.js";

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a set of `key: value` pairs",
  record: "a set of `key: value` pairs",
};

/** `data` as `schema` describes it, or an error at the line of the first thing wrong. */
export function validate<T>(source: YamlFile, schema: z.ZodType<T>, data: unknown): T {
  const result = schema.safeParse(data, { error: knownKeys, reportInput: true });
  if (result.success) return result.data;
  const issue = likeliest(result.error.issues);
  const { path, input } = issue;
  const name = path.length === 0 ? "The file" : `\`${z.core.toDotPath(path)}\``;
  switch (issue.code) {
    case "unrecognized_keys": {
      const key = issue.keys[0] as string;
      throw source.error([...path, key], `${name} has no key \`${key}\`.`, fixForKey(key, JSON.parse(issue.message)));
    }
    case "invalid_value":
      if (typeof input === "string" && issue.values.includes(Number(input)))
        throw source.error(path, `${name} must be a number.`, "Remove its quotes.");
      throw source.error(
        path,
        `${name} cannot be ${JSON.stringify(input)}.`,
        suggest(String(input), issue.values.map(String)),
      );
    case "invalid_type":
      throw source.error(path, `${name} must be ${KINDS[issue.expected] ?? issue.expected}.`, fixFor(issue));
    case "custom":
      throw source.error(path, `${name} ${issue.message}`, issue.params?.nextStep);
    default:
      throw source.error(path, `${name} is not valid: ${issue.message.toLowerCase()}.`, "Correct it.");
  }
}

/** Only here does zod show the schema that found an unknown key, so its keys ride along in the message. */
function knownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys") return undefined;
  return JSON.stringify(Object.keys((issue.inst as z.ZodObject).shape));
}

/** Inside `{ }`, YAML reads the end of `2,000` and all of `money:2000` as keys. */
function fixForKey(key: string, known: string[]): string {
  if (/^\d+$/.test(key)) return "A comma starts a new key, so write numbers without separators.";
  return key.includes(":") ? "Put a space after the colon." : suggest(key, known);
}

function fixFor({ input, expected }: z.core.$ZodIssueInvalidType): string {
  if (input === undefined) return "Add it.";
  if (input === null) return expected === "array" ? "Write `[]` for none, or remove it." : "Fill it in, or remove it.";
  if (expected === "number" && typeof input === "string") return "Write it in digits, without quotes or separators.";
  if (expected === "array") return "Put it in [ ], or start each item with `- `.";
  return expected === "string" && typeof input !== "object" ? "Put it in quotes." : "Correct it.";
}

/** A misspelt key also leaves a required one missing, so it is reported first. */
function likeliest(issues: readonly Issue[], parent: Path = []): Issue {
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue);
  const path = [...parent, ...issue.path];
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return { ...issue, path };
  const [nearest = []] = issue.errors.toSorted((a, b) => distance(a, issue.input) - distance(b, issue.input));
  return likeliest(nearest, path);
}

/** How far a value is from one form of a union. */
function distance(issues: readonly Issue[], input: unknown): number {
  const own = issues.filter(({ path }) => path.length === 0);
  if (own.some(({ code }) => code === "invalid_type" || (code === "invalid_value" && isRecord(input)))) return 1000;
  return own.flatMap((issue) => (issue.code === "unrecognized_keys" ? issue.keys : [])).length;
}
