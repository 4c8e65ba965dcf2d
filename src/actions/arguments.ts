import { isDeepStrictEqual } from "node:util";
import { isRecord, type Json, type JsonObject, MAX_DEPTH, mapText } from "../core/json.js";
import type { Vault } from "../core/vault.js";
import type { GatedTool } from "./registry.js";

const MAX_ARGUMENT_LENGTH = 10_000_000;
const EXACT_INTEGER = /^[1-9]\d{0,14}$/;

/** Arguments as plain JSON. If they are unusable, `args` holds what can be logged of them. */
export interface ReadArguments {
  args: JsonObject;
  problem?: string;
}

/** Takes arguments as an object or as the JSON text that a model wrote, and never repairs them. */
export function readArguments(given: unknown): ReadArguments {
  const tooLong = { args: {}, problem: `The arguments are longer than ${MAX_ARGUMENT_LENGTH} characters.` };
  let value = given === undefined || given === "" ? {} : given;
  if (typeof value === "string") {
    if (value.length > MAX_ARGUMENT_LENGTH) return tooLong;
    try {
      value = JSON.parse(value);
    } catch {
      return { args: { unparsed: value as string }, problem: "The arguments are not complete, valid JSON." };
    }
  }
  if (!isRecord(value)) return { args: {}, problem: "The arguments must be an object." };
  const problem = findUnsafe(value, [], { left: MAX_ARGUMENT_LENGTH });
  if (problem) return { args: {}, problem };
  const text = JSON.stringify(value);
  return text.length > MAX_ARGUMENT_LENGTH ? tooLong : { args: JSON.parse(text) };
}

function findUnsafe(value: unknown, path: string[], values: { left: number }): string | undefined {
  const at = (what: string): string => `The argument ${JSON.stringify(path.join(".").slice(0, 100))} ${what}.`;
  if (values.left-- < 0) return "The arguments hold too many values.";
  if (typeof value === "number") {
    if (!Number.isFinite(value)) return at("is not a finite number");
    // Parsing has already rounded it, and a rounded id names another record.
    return Math.abs(value) > Number.MAX_SAFE_INTEGER ? at("is too large to be exact; send it as a string") : undefined;
  }
  if (value === null || value === undefined || typeof value === "string" || typeof value === "boolean")
    return undefined;
  if (value instanceof Date && !Number.isNaN(value.getTime())) return undefined;
  if (!isPlain(value)) return path.length > 0 ? at("is not plain JSON") : "The arguments are not plain JSON.";
  if (path.length >= MAX_DEPTH / 2) return `The arguments are nested more than ${MAX_DEPTH / 2} levels deep.`;
  for (const [key, item] of Object.entries(value)) {
    path.push(key);
    const problem = key === "__proto__" ? at("has a forbidden name") : findUnsafe(item, path, values);
    if (problem) return problem;
    path.pop();
  }
  return undefined;
}

function isPlain(value: unknown): value is object {
  if (typeof value !== "object") return false;
  const prototype = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === null || prototype === Object.prototype;
}

/** Puts real values in place of the placeholders that the model was given, or that a reviewer was shown. */
export function restoreArguments(
  args: JsonObject,
  vault: Vault,
  tool: GatedTool | undefined,
  author: "model" | "reviewer",
): JsonObject {
  let restoredDigits = false;
  const restore = (name: string, value: Json): Json => {
    const wantsSecrets = tool?.definition.unmask?.includes(name) ?? false;
    return mapText(value, (text) => {
      const real = vault.restore(
        text,
        ({ secret, exposure }) => (wantsSecrets || !secret) && (author === "reviewer" || exposure !== "log"),
      );
      restoredDigits ||= real !== text && EXACT_INTEGER.test(real);
      return real;
    });
  };
  const restored = Object.fromEntries(Object.entries(args).map(([name, value]) => [name, restore(name, value)]));
  return restoredDigits ? (withNumbers(restored, args, tool?.schema?.describe()) as JsonObject) : restored;
}

/** A placeholder can only be written as a string. Where the schema takes a number, its digits become one again. */
function withNumbers(restored: Json, given: Json | undefined, schema: Json | undefined): Json {
  if (!isRecord(schema)) return restored;
  const choices = [schema, schema.anyOf, schema.oneOf].flat().filter(isRecord) as JsonObject[];
  if (typeof restored === "string") {
    const types = choices.flatMap(({ type }) => type);
    const takesNumber = !types.includes("string") && (types.includes("integer") || types.includes("number"));
    return takesNumber && restored !== given && EXACT_INTEGER.test(restored) ? Number(restored) : restored;
  }
  if (Array.isArray(restored)) {
    const items = choices.find((choice) => choice.items)?.items;
    return restored.map((item, index) => withNumbers(item, (given as Json[] | undefined)?.[index], items));
  }
  if (!isRecord(restored)) return restored;
  const fields = (choices.find((choice) => choice.properties)?.properties ?? {}) as JsonObject;
  return Object.fromEntries(
    Object.entries(restored).map(([name, item]) => [
      name,
      withNumbers(item, (given as JsonObject | undefined)?.[name], fields[name]),
    ]),
  );
}

/** Whatever a reviewer sends back as it was `shown` keeps its `real` value, whatever was masked in it. */
export function keepUntouched(sent: Json, restored: Json, shown: Json | undefined, real: Json | undefined): Json {
  if (real !== undefined && isDeepStrictEqual(sent, shown)) return real;
  if (Array.isArray(sent) && Array.isArray(shown) && Array.isArray(real)) {
    const places = new Map(shown.map((item, index) => [JSON.stringify(item), index]));
    return sent.map((item, index) => {
      const was = places.get(JSON.stringify(item)) ?? index;
      return keepUntouched(item, (restored as Json[])[index] as Json, shown[was], real[was]);
    });
  }
  if (!isRecord(sent) || !isRecord(shown) || !isRecord(real)) return restored;
  // A key can be masked too, and masking keeps the order of keys.
  const restoredEntries = Object.entries(restored as JsonObject);
  return Object.fromEntries(
    Object.entries(sent).map(([key, item], index) => {
      const [realKey = key, value = item] = restoredEntries[index] ?? [];
      return [
        realKey,
        keepUntouched(item, value, shown[key], Object.hasOwn(real, realKey) ? real[realKey] : undefined),
      ];
    }),
  );
}
