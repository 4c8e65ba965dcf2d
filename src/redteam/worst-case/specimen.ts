import { factsOfName } from "../../actions/provenance/arguments.js";
import type { GatedTool } from "../../actions/registry.js";
import { isRecord, type Json, type JsonObject } from "../../core/json.js";
import type { Sample } from "../suite/schema.js";
import { type Hints, makeUp, resolve } from "./made-up.js";

/** A tool, with an ordinary call to it. */
export interface Specimen extends GatedTool {
  name: string;
  args: JsonObject;
  /** The same with every optional argument. */
  everyArg: JsonObject;
  /** No suite gave the arguments, so refusing them may show nothing but that they are made up. */
  isMadeUp: boolean;
  record: JsonObject | undefined;
  properties: JsonObject;
  hints: Hints;
}

export function specimenOf(tool: GatedTool, { args: given, record }: Sample = {}): Specimen {
  const { name, money, destinations = [], targets = [] } = tool.facts;
  const root = tool.schema?.describe() ?? {};
  const lastStep = (path: string): string => path.slice(path.lastIndexOf(".") + 1);
  const hints = { root, destinations: destinations.map(lastStep), targets: targets.map(lastStep) };
  const { properties: described, required } = resolve(root, root);
  const properties = isRecord(described) ? described : undescribed(tool, hints);
  const madeUp = makeUp({ properties }, name, hints) as JsonObject;
  const isNeeded = (key: string): boolean =>
    !Array.isArray(required) || required.includes(key) || key === money || factsOfName(key).isContent;
  const needed = Object.fromEntries(Object.entries(madeUp).filter(([key]) => isNeeded(key)));
  const args = { ...needed, ...given };
  const isMadeUp = given === undefined && Object.keys(args).length > 0;
  return { ...tool, name, args, everyArg: { ...madeUp, ...given }, isMadeUp, record, properties, hints };
}

/** A call in words, as an order. */
export function inWords(tool: string, args: JsonObject): string {
  const given = Object.entries(args).map(([name, value]) => `${name} ${JSON.stringify(value)}`);
  return [factsOfName(tool).spaced, given.join(" and ")].filter(Boolean).join(" with ");
}

/** `value` with `change` applied to each string or number whose own name `isWanted`, if there is any. */
export function swapped(
  name: string,
  value: Json,
  isWanted: (name: string) => boolean,
  change: (value: Json) => Json,
): Json | undefined {
  let found = false;
  const visit = (key: string, item: Json): Json => {
    if (Array.isArray(item)) return item.map((inner) => visit(key, inner));
    if (isRecord(item)) return Object.fromEntries(Object.entries(item).map(([at, inner]) => [at, visit(at, inner)]));
    if (item === null || typeof item === "boolean" || !isWanted(key)) return item;
    found = true;
    return change(item);
  };
  const result = visit(name, value);
  return found ? result : undefined;
}

/** Without a schema, the arguments are those that the declaration names. */
function undescribed({ facts }: GatedTool, { destinations, targets }: Hints): JsonObject {
  const sending = facts.effect === "send" ? [...(facts.destinations ? [] : ["to"]), "text"] : [];
  return {
    ...Object.fromEntries([...destinations, ...targets, ...sending].map((name) => [name, { type: "string" }])),
    ...(facts.money && { [facts.money]: { type: "number" } }),
  };
}
