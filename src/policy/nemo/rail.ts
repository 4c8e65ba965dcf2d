import type { Check, Subject } from "../../core/check.js";
import type { ChatModel } from "../../core/model.js";
import type { Code } from "../code.js";
import type { Environment } from "../yaml-file.js";
import type { Side } from "./config.js";
import type { NemoFolder } from "./folder.js";

/** What every rail is built from. */
export interface RailParts {
  folder: NemoFolder;
  models: ReadonlyMap<string, ChatModel>;
  code: Code;
  env: Environment;
  notes: string[];
}

/** One entry in a list of flows, such as `content safety check input $model=guard`. */
export interface RailUse {
  /** As written. It names the check. */
  name: string;
  /** Without its parameters. */
  flow: string;
  parameters: Record<string, string>;
  side: Side;
}

export type RailFactory = (use: RailUse, parts: RailParts) => Check[];

/** A built-in flow. */
export interface BuiltInRail {
  side: Side;
  build: RailFactory;
  parameters?: string[];
}

/** For a rail that calls a model, which may be a large one on a slow machine. */
export const REMOTE_TIMEOUT_MS = 120_000;

export function lastUserMessage({ history }: Subject): string {
  return history.findLast(({ role }) => role === "user")?.text ?? "";
}

/** What was retrieved for the latest message. */
export function evidenceOf({ sources, history }: Subject): string {
  const since = history.slice(history.findLastIndex(({ role }) => role === "user") + 1);
  const read = sources.length > 0 ? sources : since.filter(({ role }) => role === "document" || role === "tool");
  return read.map(({ text }) => text).join("\n");
}
