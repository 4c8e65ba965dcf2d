import { toChecks } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import type { ModelTool } from "../core/model.js";
import { assertKnownKeys, assertOneOf, assertPositive } from "../core/options.js";
import { type CompiledSchema, compileSchema, isStandard, listedProperties } from "../core/schema.js";
import { Screen } from "../core/screen.js";
import { EFFECTS, RISKS, type Risk, type ToolFacts } from "../core/tool-facts.js";
import type { AnyArgs, Rule, Tool, Tools } from "./tool.js";

/** A tool, validated and ready for the gate. */
export interface GatedTool {
  facts: ToolFacts;
  definition: Tool;
  schema: CompiledSchema<AnyArgs> | undefined;
  screens: [argument: string, screen: Screen][];
  timeoutMs: number;
}

const DEFAULT_TIMEOUT_MS = 30_000;
const FUNCTION_KEYS = ["lock", "load", "run"] as const;
const FLAG_KEYS = ["reversible", "private", "idempotent"] as const;
const ARGUMENT_LIST_KEYS = ["destinations", "targets", "unmask", "verbatim"] as const;
const TOOL_KEYS = [
  ...["description", "args", "screen", "effect", "permission", "money", "risk", "trusted", "timeoutMs", "rules"],
  ...FLAG_KEYS,
  ...ARGUMENT_LIST_KEYS,
  ...FUNCTION_KEYS,
];

export function registerTools(
  tools: Tools,
  settings: { hasMoneyBudget: boolean; observe: boolean },
): Map<string, GatedTool> {
  if (!isRecord(tools))
    throw invalidOption("`tools` must be an object of tools by name.", "Write `{ my_tool: tool({ … }) }`.");
  const registry = new Map<string, GatedTool>();
  for (const [name, given] of Object.entries(tools)) {
    const definition = given as Tool;
    assertDefinition(name, definition);
    const facts = factsOf(name, definition);
    if (facts.money !== undefined && facts.risk !== "high" && !settings.hasMoneyBudget) {
      throw invalidOption(
        `The tool \`${name}\` pays money without always asking a person, and nothing caps the total.`,
        'Set a `money` budget, such as `budgets: { user: { money: 2000 } }`, or give the tool `risk: "high"`.',
      );
    }
    const tool: GatedTool = {
      facts,
      definition,
      schema: definition.args === undefined ? undefined : compileSchema(`\`${name}.args\``, definition.args),
      screens: Object.entries(definition.screen ?? {}).map(([argument, checks = []]) => [
        argument,
        new Screen(toChecks(`\`${name}.screen.${argument}\``, checks), { observe: settings.observe }),
      ]),
      timeoutMs: definition.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    };
    assertArgumentNames(tool);
    registry.set(name, tool);
  }
  return registry;
}

export function describeTool({ facts, definition, schema }: GatedTool): ModelTool {
  return {
    name: facts.name,
    description: definition.description,
    parameters: schema?.describe() ?? { type: "object" },
  };
}

/** Whether running it twice, or not knowing if it ran, matters. */
export function changesThings({ effect, money }: ToolFacts): boolean {
  return effect !== "read" || money !== undefined;
}

function factsOf(name: string, definition: Tool): ToolFacts {
  const {
    effect = "send",
    reversible = false,
    permission = "user",
    money,
    trusted = false,
    destinations,
    targets,
  } = definition;
  const facts = {
    name,
    effect,
    reversible,
    permission,
    money,
    private: definition.private ?? true,
    trusted,
    destinations,
    targets,
  };
  return { ...facts, risk: definition.risk ?? rateRisk(facts) };
}

function rateRisk({ effect, reversible, permission, money }: Omit<ToolFacts, "risk">): Risk {
  if (permission === "admin" || money !== undefined) return "high";
  if (effect === "read") return "low";
  return effect === "write" && reversible ? "medium" : "high";
}

function assertDefinition(name: string, definition: Tool): void {
  const wrong = (key: string, expected: string): Error =>
    invalidOption(`\`${name}.${key}\` must be ${expected}.`, "Correct it, or leave it out.");
  assertKnownKeys(`The tool \`${name}\``, definition, TOOL_KEYS);
  assertOneOf(`\`${name}.effect\``, definition.effect, EFFECTS);
  assertOneOf(`\`${name}.risk\``, definition.risk, RISKS);
  assertOneOf(`\`${name}.permission\``, definition.permission, ["user", "admin"]);
  assertPositive(`\`${name}.timeoutMs\``, definition.timeoutMs);
  for (const key of FLAG_KEYS) assertOneOf(`\`${name}.${key}\``, definition[key], [true, false]);
  for (const key of FUNCTION_KEYS) {
    if (definition[key] !== undefined && typeof definition[key] !== "function") throw wrong(key, "a function");
  }
  for (const key of ARGUMENT_LIST_KEYS)
    if (!isNameList(definition[key] ?? [])) throw wrong(key, "a list of argument names");
  const { money = "", trusted = false, rules = [], screen = {} } = definition;
  if (typeof money !== "string") throw wrong("money", "the name of the argument that is an amount");
  if (typeof trusted !== "boolean" && !isNameList(trusted)) throw wrong("trusted", "true or a list of field names");
  if (!isRecord(screen)) throw wrong("screen", "lists of checks by argument name");
  if (!Array.isArray(rules) || !rules.every(isRule))
    throw wrong("rules", "a list of `{ require, that }` or `{ review, when }`");
}

function isNameList(value: unknown): boolean {
  return Array.isArray(value) && value.every((name) => typeof name === "string");
}

function isRule(rule: Rule): boolean {
  if (!isRecord(rule) || Object.keys(rule).length !== 2) return false;
  const [label, condition] = "require" in rule ? [rule.require, rule.that] : [rule.review, rule.when];
  return typeof label === "string" && typeof condition === "function";
}

/** A misspelt argument name would leave that argument unwatched. */
function assertArgumentNames({ facts, definition, schema, screens }: GatedTool): void {
  const named = [
    ...ARGUMENT_LIST_KEYS.flatMap((key) => definition[key] ?? []),
    ...screens.map(([argument]) => argument),
    // A Standard Schema may work the amount out from other arguments.
    ...(facts.money !== undefined && definition.args && !isStandard(definition.args) ? [facts.money] : []),
  ];
  const properties = named.length > 0 && listedProperties(schema?.describe());
  if (!properties) return;
  const known = Object.keys(properties);
  const stray = named.find((argument) => !known.includes(argument));
  if (stray !== undefined) {
    throw invalidOption(
      `The tool \`${facts.name}\` has no argument \`${stray}\`.`,
      `Its arguments are ${known.join(", ")}.`,
    );
  }
}
