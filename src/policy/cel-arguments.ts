import type { ASTNode } from "@marcbachmann/cel-js";
import { invalidOption } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { suggest } from "./suggest.js";

/** Each argument's JSON Schema, by name. */
export type Arguments = Record<string, unknown>;

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  integer: "a number",
  bigint: "a number",
  boolean: "true or false",
};

/** Refuses what the schema shows to be a slip. CEL would answer false, and a review rule would never hold a call. */
export function assertFitsArguments(node: ASTNode, known: Arguments): void {
  const name = argumentIn(node);
  if (name !== undefined && !Object.hasOwn(known, name))
    throw invalidOption(`The tool has no argument \`${name}\`.`, suggest(name, Object.keys(known)));
  if (node.op === "==" || node.op === "!=") {
    assertComparable(node.args[0], node.args[1], known);
    assertComparable(node.args[1], node.args[0], known);
  }
  if (node.op === "in" && node.args[1].op === "list")
    for (const item of node.args[1].args) assertComparable(node.args[0], item, known);
}

/** The `name` of `args.name` or `args["name"]`. */
function argumentIn(node: ASTNode): string | undefined {
  if (node.op !== "." && node.op !== "[]") return undefined;
  const [owner, key] = node.args;
  const name = typeof key === "string" ? key : key.op === "value" && key.args;
  return owner.op === "id" && owner.args === "args" && typeof name === "string" ? name : undefined;
}

function assertComparable(argument: ASTNode, literal: ASTNode, known: Arguments): void {
  const name = argumentIn(argument);
  const schema = name === undefined ? undefined : known[name];
  if (!isRecord(schema) || literal.op !== "value") return;
  const value = literal.args;
  const [declared, given] = [KINDS[String(schema.type)], KINDS[typeof value]];
  if (declared && given && declared !== given) {
    throw invalidOption(
      `The argument \`${name}\` is ${declared}, so it is never equal to ${given}.`,
      declared === "text" ? "Put the value in quotes." : `Compare it with ${declared}, without quotes.`,
    );
  }
  // A value unlike any choice may be a precaution, so only a difference of case is refused.
  const choices: unknown[] = Array.isArray(schema.enum) && !schema.enum.includes(value) ? schema.enum : [];
  const meant = choices.find((choice) => String(choice).toLowerCase() === String(value).toLowerCase());
  if (typeof value === "string" && typeof meant === "string")
    throw invalidOption(`The argument \`${name}\` is never "${value}".`, `Did you mean \`${meant}\`?`);
}
