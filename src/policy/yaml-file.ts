import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { GuardError, messageOf } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { readText } from "../core/read-text.js";
import { type Place, PolicyError } from "./problems.js";
import { suggest } from "./suggest.js";

/** Keys and indexes from the top of a file down to one value. */
export type Path = readonly PropertyKey[];
export type Environment = Record<string, string | undefined>;

const MAX_CHARACTERS = 2_000_000;
const MAX_DEPTH = 100;
const MAX_ALIASES = 1000;

const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  MULTIPLE_DOCS: "Remove the `---` line, or split the file in two.",
  TAG_RESOLVE_FAILED: "Put a value that starts with `!` in quotes.",
  RESOURCE_EXHAUSTION: `Nest it no more than ${MAX_DEPTH} deep.`,
  BAD_DQ_ESCAPE: "Use single quotes around text with backslashes.",
};
/** As YAML copied from a web page often is. */
const PASTED_INDENT = ["It is indented with a no-break space.", "Retype the spaces."] as const;
const SYNTAX_FIX = "Check the indentation, and put quotes around a value that holds `: `, `#` or braces.";

export async function readPolicyText(file: string): Promise<string> {
  const text = await readText(file);
  if (text.length > MAX_CHARACTERS)
    throw new PolicyError({ file }, `It has more than ${MAX_CHARACTERS} characters.`, "Split it into several files.");
  return text.replace(/\r\n?/g, "\n");
}

/** A YAML or JSON file, which can say on what line each value is. */
export class YamlFile {
  readonly #lines = new LineCounter();
  readonly #document: Document;
  /** Values taken from the environment, with what stands for each in messages. */
  readonly #secrets = new Map<string, string>();
  readonly #secretWords = new Map<string, Set<string>>();

  constructor(
    readonly file: string,
    text: string,
  ) {
    // The parser's own test for repeated keys takes quadratic time, and its pretty errors quote the file.
    const options = { uniqueKeys: false, prettyErrors: false, merge: true };
    this.#document = parseDocument(text, { ...options, lineCounter: this.#lines });
    const [error] = [...this.#document.errors, ...this.#document.warnings];
    if (error) {
      const pasted = text.search(/^ *\u00a0/m);
      if (pasted >= 0) throw new PolicyError(this.#placeAt(pasted), ...PASTED_INDENT);
      if (/\.json$/i.test(file))
        throw new PolicyError(
          this.#placeAt(error.pos[0]),
          "This is not valid JSON.",
          "Check its commas and brackets, and remove comments.",
        );
      const problem = `This is not valid YAML: ${error.message.replace(/: .*|;.*/s, "")}.`;
      throw new PolicyError(this.#placeAt(error.pos[0]), problem, SYNTAX_FIXES[error.code] ?? SYNTAX_FIX);
    }
    this.#assertSound();
  }

  static async read(file: string): Promise<YamlFile> {
    return new YamlFile(file, await readPolicyText(file));
  }

  /** The contents. With `env`, each `${NAME}` in a value is replaced. */
  data(env?: Environment): unknown {
    let data: unknown;
    try {
      data = this.#document.toJS({ maxAliasCount: MAX_ALIASES });
    } catch (error) {
      throw this.error([], `Its aliases cannot be expanded: ${messageOf(error)}.`, "Write the values out.");
    }
    return this.#copy(data, [], env);
  }

  /** The line of the value at `path`, or of the nearest thing around it that is written out. */
  #placeOf(path: Path): Place {
    let node: unknown = this.#document.contents;
    let offset = this.#document.contents?.range?.[0];
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(this.#document);
      const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
      const item = isSeq(node) ? node.items[Number(step)] : undefined;
      offset = startOf(pair?.key ?? item) ?? offset;
      node = pair?.value ?? item;
    }
    return this.#placeAt(offset);
  }

  error(path: Path, problem: string, nextStep: string): PolicyError {
    // A parser may quote any part of the value that it failed on.
    const words = this.#secretWords.get(path.join("\0"));
    const told = words
      ? this.#withoutSecrets(problem).replace(/\w+/g, (word) => (words.has(word) ? "…" : word))
      : problem;
    return new PolicyError(this.#placeOf(path), this.#withoutSecrets(told), this.#withoutSecrets(nextStep));
  }

  /** Runs `build`, placing any set-up error at `path`, or at the key of `options` that the error names. */
  within<T>(path: Path, build: () => T, options?: unknown): T {
    try {
      return build();
    } catch (error) {
      if (!(error instanceof GuardError) || error instanceof PolicyError) throw error;
      const named = Array.from(error.problem.matchAll(/`([^`]+)`/g), (match) => match[1] as string);
      const inner = named.map((name) => pathToKey(options, name)).findLast(Boolean) ?? [];
      const known = /^Its (?:options|arguments) are (.+)\.$/.exec(error.nextStep)?.[1]?.split(", ");
      throw this.error([...path, ...inner], error.problem, known ? suggest(named.at(-1) ?? "", known) : error.nextStep);
    }
  }

  #placeAt(offset: number | undefined): Place {
    return { file: this.file, line: offset === undefined ? undefined : this.#lines.linePos(offset).line };
  }

  #assertSound(): void {
    let aliases = 0;
    const anchors = new Set<string>();
    const refuse = (node: unknown, problem: string, nextStep: string): never => {
      throw new PolicyError(this.#placeAt(startOf(node)), problem, nextStep);
    };
    visit(this.#document, (_, node, ancestors) => {
      // Each level of a map is two nodes: the map and a pair.
      if (ancestors.length > 2 * MAX_DEPTH) refuse(node, `It is nested more than ${MAX_DEPTH} deep.`, "Flatten it.");
      if (isAlias(node)) {
        if (++aliases > MAX_ALIASES) refuse(node, `It has more than ${MAX_ALIASES} aliases.`, "Write the values out.");
        if (!anchors.has(node.source))
          refuse(node, "A value that starts with `*` is an alias, and this one has no anchor.", "Put it in quotes.");
      } else if (isNode(node) && node.anchor) anchors.add(node.anchor);
      if (!isMap(node)) return;
      const seen = new Set<string>();
      for (const { key } of node.items) {
        if (!isScalar(key)) refuse(key ?? node, "A key must be plain text.", SYNTAX_FIX);
        const name = String(key);
        if (name.startsWith("\u00a0")) refuse(key, ...PASTED_INDENT);
        if (name === "__proto__") refuse(key, "A key cannot be `__proto__`.", "Rename it.");
        if (seen.has(name)) refuse(key, `The key \`${name}\` is given twice.`, "Merge the two.");
        seen.add(name);
      }
    });
  }

  /** Copying also bounds the depth, which an alias inside its own anchor makes endless. */
  #copy(value: unknown, path: Path, env: Environment | undefined): unknown {
    if (path.length > MAX_DEPTH) throw this.error(path, `It is nested more than ${MAX_DEPTH} deep.`, "Flatten it.");
    if (typeof value === "string") return env ? this.#substitute(value, path, env) : value;
    if (Array.isArray(value)) return value.map((item, index) => this.#copy(item, [...path, index], env));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#copy(item, [...path, key], env)]));
  }

  #substitute(text: string, path: Path, env: Environment): string {
    return text.replace(/\$?\$\{([A-Za-z_]\w*)(\}?)/g, (written, name: string, closing: string) => {
      if (written.startsWith("$$")) return written.slice(1);
      if (!closing)
        throw this.error(path, `\`\${${name}\` is not closed.`, `Write \`\${${name}}\`; it cannot have a default.`);
      const value = Object.hasOwn(env, name) ? env[name] : undefined;
      if (!value) {
        const nextStep = `Set it, or write \`$${written}\` to keep this as text.`;
        throw this.error(path, `The environment variable ${name} is not set.`, nextStep);
      }
      this.#secrets.set(value, written);
      const at = path.join("\0");
      this.#secretWords.set(at, new Set([...(this.#secretWords.get(at) ?? []), ...(value.match(/\w+/g) ?? [])]));
      return value;
    });
  }

  #withoutSecrets(message: string): string {
    let safe = message;
    for (const [value, written] of this.#secrets)
      for (const form of [value, JSON.stringify(value).slice(1, -1)]) safe = safe.replaceAll(form, () => written);
    return safe;
  }
}

function startOf(node: unknown): number | undefined {
  return (node as { range?: number[] } | null | undefined)?.range?.[0];
}

function pathToKey(value: unknown, name: string): Path | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (Object.hasOwn(value, name)) return [name];
  for (const [key, item] of Object.entries(value)) {
    const rest = item === name ? [] : pathToKey(item, name);
    if (rest) return [key, ...rest];
  }
  return undefined;
}
