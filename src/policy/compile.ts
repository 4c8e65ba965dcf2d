import { dirname, resolve } from "node:path";
import type { AnyTool, Rule, Tool } from "../actions/tool.js";
import type { Check, CheckLike } from "../core/check.js";
import { defineCheck, toChecks } from "../core/define-check.js";
import { isRecord } from "../core/json.js";
import type { ChatModel } from "../core/model.js";
import { compileSchema, listedProperties } from "../core/schema.js";
import { STAGES, type Stage } from "../core/verdict.js";
import { defaultChecks } from "../guard/default-checks.js";
import type { GuardOptions } from "../guard/options.js";
import { judgeFromConfig } from "../judges/from-config.js";
import { IN_MEMORY, resolveLocation } from "../store/location.js";
import { compileCondition, compileLock } from "./cel.js";
import type { Arguments } from "./cel-arguments.js";
import { CHECKS } from "./checks.js";
import { type Code, lookUp } from "./code.js";
import type { Handler, Policy } from "./policy.js";
import type { CheckData, PolicyData, RuleData, ToolData } from "./schema.js";
import type { Environment, Path, YamlFile } from "./yaml-file.js";

type Options = Record<string, unknown>;

/** Options of checks that may be `{ code: name }`. In others, such as `questions`, `code` is an ordinary key. */
const CODE_OPTIONS = ["judge", "pattern", "schema", "truth", "when"];

/** Turns one file's data into checks, tools and handlers. */
export class PolicyCompiler {
  readonly #directory: string;

  /** With no `code` at all, whatever the file names fails when it is called, and `run` is left to another process. */
  constructor(
    private readonly source: YamlFile,
    private readonly code: Code | undefined,
    private readonly model: ChatModel | undefined,
    private readonly env: Environment,
  ) {
    this.#directory = dirname(resolve(source.file));
  }

  compile(data: PolicyData): Policy {
    const { $schema, version, extends: bases, code, model, instructions, handlers, ...guard } = data;
    return {
      options: this.#options(guard),
      ...(instructions && { instructions }),
      ...(handlers && {
        handlers: mapValues(handlers, (name, route) => this.#function<Handler>(name, ["handlers", route])),
      }),
    };
  }

  #options(data: Omit<PolicyData, "code" | "model">): GuardOptions {
    const { store, tools, input, document, output, ...plain } = data;
    const options: GuardOptions = plain;
    if (store !== undefined) options.store = this.source.within(["store"], () => this.#store(store));
    for (const stage of STAGES) if (data[stage]) options[stage] = this.#checks(data[stage], [stage], stage);
    if (tools) options.tools = mapValues(tools, (tool, name) => this.#tool(tool ?? {}, ["tools", name]));
    return options;
  }

  #store(store: string): string {
    return resolveLocation(store === IN_MEMORY || store.includes("://") ? store : resolve(this.#directory, store));
  }

  #checks(list: CheckData[], path: Path, stage: Stage): Check[] {
    return list.flatMap((data, index) => {
      const at = [...path, index];
      if (data === "defaults") return defaultChecks(stage);
      const entries: [string, unknown][] = typeof data === "string" ? [[data, {}]] : Object.entries(data);
      const [entry] = entries;
      if (!entry || entries.length > 1)
        throw this.source.error(at, "Each item must be one check.", "Start each with `- `, and indent its options.");
      const [name, options] = entry;
      return this.source.within([...at, name], () => this.#check(name, options ?? {}, [...at, name]), options);
    });
  }

  #check(name: string, given: unknown, path: Path): Check {
    const factory = CHECKS.get(name) as ((options: Options) => Check) | undefined;
    if (factory) return this.#builtIn(name, factory, given as Options, path);
    const { run, ...options } = isRecord(given) ? given : { run: given };
    const found = this.#named(run as string, path) as CheckLike;
    const [check] = toChecks("`code`", [typeof found === "function" ? { name: run as string, run: found } : found]);
    return defineCheck(check as Check, options);
  }

  #builtIn(name: string, factory: (options: Options) => Check, given: Options, path: Path): Check {
    const [lacking] = this.code ? [] : Object.entries(given).flatMap(([key, value]) => codeNamed(key, value) ?? []);
    // A factory would refuse a stand-in for a judge or a pattern, so the whole check stands in.
    if (lacking !== undefined)
      return defineCheck({ name, run: this.#function(lacking, path) }, given, Object.keys(given));
    return factory({ ...(name === "topics" && { model: this.model }), ...this.#checkOptions(name, given, path) });
  }

  #checkOptions(name: string, given: Options, path: Path): Options {
    return mapValues(given, (value, key) => {
      const code = codeNamed(key, value);
      if (code !== undefined) return this.#named(code, [...path, key]);
      if (key === "judge") return judgeFromConfig(value, this.#directory, this.env);
      // In other checks `file` is a name inside a model's folder.
      const isFile = key === "file" && name === "classifier";
      const isPath = typeof value === "string" && (isFile || (key === "model" && value.startsWith(".")));
      return isPath ? resolve(this.#directory, value) : value;
    });
  }

  #tool({ screen, lock, load, rules, run, ...facts }: ToolData, path: Path): AnyTool {
    const tool: Tool = facts;
    const { args } = facts;
    if (args) this.source.within([...path, "args"], () => compileSchema("`args`", args));
    const known = listedProperties(args);
    if (screen) tool.screen = mapValues(screen, (list, name) => this.#checks(list, [...path, "screen", name], "input"));
    if (lock) tool.lock = this.#expression(lock, [...path, "lock"], (source) => compileLock(source, known));
    if (load) tool.load = this.#function(load, [...path, "load"]);
    if (rules) tool.rules = rules.map((rule, index) => this.#rule(rule, [...path, "rules", index], known));
    if (run && this.code) tool.run = this.#function(run, [...path, "run"]);
    return tool;
  }

  #rule(rule: RuleData, path: Path, known: Arguments | undefined): Rule {
    const compile = (source: string): ReturnType<typeof compileCondition> => compileCondition(source, known);
    if ("require" in rule)
      return { require: rule.require, that: this.#expression(rule.that, [...path, "that"], compile) };
    if ("review" in rule) return { review: rule.review, when: this.#expression(rule.when, [...path, "when"], compile) };
    const found = this.#named(rule.code, path);
    return typeof found === "function" ? { require: rule.code, that: found as () => boolean } : (found as Rule);
  }

  #expression<F>(given: string | { code: string }, path: Path, compile: (source: string) => F): F {
    return typeof given === "string"
      ? this.source.within(path, () => compile(given))
      : this.#function(given.code, path);
  }

  #function<F>(name: string, path: Path): F {
    const found = this.#named(name, path);
    if (typeof found !== "function") throw this.source.error(path, `\`${name}\` is not a function.`, "Name one.");
    return found as F;
  }

  #named(name: string, path: Path): unknown {
    if (this.code) return lookUp(this.code, name, this.source, path);
    return () => {
      throw new Error(`the code \`${name}\` is not in this process. Name its module under \`code:\` in the policy.`);
    };
  }
}

function codeNamed(option: string, value: unknown): string | undefined {
  return CODE_OPTIONS.includes(option) && isRecord(value) && typeof value.code === "string" ? value.code : undefined;
}

function mapValues<From, To>(record: Record<string, From>, map: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}
