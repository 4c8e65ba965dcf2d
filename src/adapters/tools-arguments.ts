import { isRecord, type Json, type JsonObject } from "../core/json.js";
import { type CompiledSchema, compileSchema, type JsonSchema, type Problem } from "../core/schema.js";

/**
 * The arguments as they were written, less the unknown keys that the guard's schema stripped: no rule has seen those.
 * A key that the schema declares stays, even if a conversion renamed it.
 */
export function withoutStripped(written: JsonObject, parsed: unknown, schema: CompiledSchema): JsonObject {
  let described: JsonObject | undefined;
  const declares = (path: readonly (string | number)[]): boolean => {
    described ??= schema.describe() ?? {};
    const step = (node: unknown, key: string | number): unknown => {
      if (!isRecord(node)) return undefined;
      if (typeof key === "number") return node.items;
      return isRecord(node.properties) && Object.hasOwn(node.properties, key) ? node.properties[key] : undefined;
    };
    return path.reduce(step, described) !== undefined;
  };
  const narrow = (value: Json, kept: unknown, path: readonly (string | number)[]): Json => {
    if (Array.isArray(value))
      return Array.isArray(kept) ? value.map((item, index) => narrow(item, kept[index], [...path, index])) : value;
    if (!isRecord(value) || !isRecord(kept)) return value;
    const fields = Object.entries(value).filter(([key]) => Object.hasOwn(kept, key) || declares([...path, key]));
    return Object.fromEntries(fields.map(([key, item]) => [key, narrow(item, kept[key], [...path, key])]));
  };
  return narrow(written, parsed, []) as JsonObject;
}

const compiled = new WeakMap<object, CompiledSchema>();

/** What is wrong with arguments, by a JSON Schema that somebody else wrote. */
export async function problemsByJsonSchema(schema: object, args: Json): Promise<Problem[]> {
  const known = compiled.get(schema) ?? compileSchema("The tool's schema", schema as JsonSchema, { lenient: true });
  compiled.set(schema, known);
  return (await known.parse(structuredClone(args))).problems ?? [];
}
