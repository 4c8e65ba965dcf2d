import { type ASTNode, Environment, type ParseResult } from "@marcbachmann/cel-js";
import { LRUCache } from "lru-cache";
import type { AnyArgs, CallContext } from "../actions/tool.js";
import { invalidOption, messageOf } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { type CompiledPattern, compilePattern } from "../detect/user-pattern.js";
import { type Arguments, assertFitsArguments } from "./cel-arguments.js";
import { asCelData } from "./cel-data.js";
import { suggest } from "./suggest.js";

type Context = CallContext<AnyArgs> & { record?: unknown };

const VARIABLES = ["args", "record", "user", "role", "conversation"];
/** Stands in for `matches`, whose built-in form backtracks and cannot be replaced. */
const LINEAR_MATCHES = "matchesRe2";

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / divisor(b),
  "%": (a, b) => a % divisor(b),
};

function divisor(value: number): number {
  if (value === 0) throw new Error("division by zero");
  return value;
}

const patterns = new LRUCache<string, CompiledPattern>({
  max: 500,
  // `find` skips empty matches, and `matches` counts them.
  memoMethod: (pattern) => compilePattern("The pattern", `(?s:.*)(?:${pattern})(?s:.*)`),
});

/** JSON numbers are doubles and `2` is an integer, which CEL keeps apart. Here they mix. */
function createEnvironment(): Environment {
  const environment = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true });
  for (const name of VARIABLES) environment.registerVariable(name, "dyn");
  for (const [operator, apply] of Object.entries(ARITHMETIC)) {
    const pairs = [
      `double ${operator} int`,
      `int ${operator} double`,
      ...(operator === "%" ? ["double % double"] : []),
    ];
    for (const pair of pairs) environment.registerOperator(`${pair}: double`, (a, b) => apply(Number(a), Number(b)));
  }
  environment.registerOperator("double == int", (a, b) => Number(a) === Number(b));
  return environment.registerFunction(`string.${LINEAR_MATCHES}(string): bool`, (text: string, pattern: string) =>
    patterns.memo(pattern).matchesWhole(text),
  );
}

const conditions = createEnvironment();
/** An id may be a number, and a lock joins it to other text. */
const locks = createEnvironment()
  .registerOperator("string + double: string", (text, id) => `${text}${id}`)
  .registerOperator("double + string: string", (id, text) => `${id}${text}`);

/** Compiles a rule's condition. The `known` arguments, if the tool's schema lists them, catch slips. */
export function compileCondition(source: string, known?: Arguments): (context: Context) => boolean {
  const { evaluate, type } = compile(conditions, source, known);
  if (type !== "bool" && type !== "dyn")
    throw invalidOption(`The condition gives a ${type}, not true or false.`, "Compare it with something.");
  return evaluate as (context: Context) => boolean;
}

/** Compiles a `lock`, which names what a call acts on. */
export function compileLock(source: string, known?: Arguments): (context: Context) => string {
  const { evaluate, type, nodes } = compile(locks, source, known);
  const example = `Write it like \`'"order:" + args.orderId'\`.`;
  if (nodes.some((node) => node.op === "id" && node.args === "record"))
    throw invalidOption("A lock is taken before the record is loaded, so it cannot use it.", example);
  if (!["string", "dyn", "int", "double"].includes(type)) throw invalidOption(`The lock gives a ${type}.`, example);
  return (context) => {
    const key = evaluate(context);
    if (!["string", "number", "bigint"].includes(typeof key)) throw new Error("The lock is not text or a number.");
    return String(key);
  };
}

interface Compiled {
  evaluate(context: Context): unknown;
  type: string;
  nodes: ASTNode[];
}

function compile(environment: Environment, source: string, known: Arguments | undefined): Compiled {
  const nodes = nodesOf(parse(environment, source).ast);
  for (const node of nodes) assertSensible(node, known);
  const program = parse(environment, withLinearMatches(source, nodes));
  const { type = "dyn", error } = program.check();
  if (error) {
    const variable = /^Unknown variable: (\w+)/.exec(error.summary)?.[1];
    const nextStep = variable ? `${suggest(variable, VARIABLES)} Text needs quotes.` : "Correct the expression.";
    throw invalidOption(`The expression is not valid: ${summaryOf(error)}.`, nextStep);
  }
  const evaluate = ({ args, record, user, role = "", conversation }: Context): unknown => {
    try {
      return program({ args, record: asCelData(record), user, role, conversation });
    } catch (failure) {
      throw new Error(`${summaryOf(failure).replace(/^Unknown variable: /, "there is no ")}.`);
    }
  };
  return { evaluate, type, nodes };
}

function parse(environment: Environment, source: string): ParseResult {
  try {
    return environment.parse(source);
  } catch (error) {
    throw invalidOption(
      `The expression is not valid CEL: ${summaryOf(error)}.`,
      "Compare with == and !=, and join with && and ||.",
    );
  }
}

function summaryOf(error: unknown): string {
  return ((error as { summary?: string }).summary ?? messageOf(error)).replaceAll(LINEAR_MATCHES, "matches");
}

function nodesOf(value: unknown): ASTNode[] {
  if (Array.isArray(value)) return value.flatMap(nodesOf);
  return isRecord(value) && "op" in value ? [value as unknown as ASTNode, ...nodesOf(value.args)] : [];
}

function assertSensible(node: ASTNode, known: Arguments | undefined): void {
  if (known) assertFitsArguments(node, known);
  if (node.op === "/" && node.args.every(({ args }) => typeof args === "bigint"))
    throw invalidOption("Dividing two whole numbers drops the fraction.", "Write the result, or `1.0 / 2` for a half.");
  const pattern = isMatches(node) ? node.args[2][0] : undefined;
  if (pattern?.op === "value") compilePattern("The pattern", pattern.args as string);
}

function isMatches(node: ASTNode): node is Extract<ASTNode, { op: "rcall" }> {
  return node.op === "rcall" && node.args[0] === "matches";
}

function withLinearMatches(source: string, nodes: ASTNode[]): string {
  const receiverEnds = nodes.filter(isMatches).map(({ args }) => args[1].end);
  let rewritten = source;
  for (const end of receiverEnds.toSorted((a, b) => b - a)) {
    const rest = rewritten.slice(end).replace(/^((?:\/\/.*\n|[\s).])*)matches/, `$1${LINEAR_MATCHES}`);
    rewritten = rewritten.slice(0, end) + rest;
  }
  return rewritten;
}
