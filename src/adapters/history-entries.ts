import { GuardError } from "../core/errors.js";
import type { Json } from "../core/json.js";
import type { DefinitionEntry } from "./history-definitions.js";
import type { Topic } from "./history-memory.js";
import type { CallEntry, ResultEntry } from "./history-tools.js";

/** Text in a client's request. Give one `user` entry for a whole message, and one `assistant` entry for each block. */
export interface TextEntry {
  kind: "system" | "user" | "assistant" | "document";
  text: string;
}

/** The model's earlier reasoning. `seal` is its signature or encrypted form. It comes out empty if it cannot go on. */
export interface ReasoningEntry {
  kind: "reasoning";
  text: string;
  seal?: string | undefined;
}

/** What the provider gets but the model never reads, such as stop sequences. It is only masked. */
export interface SettingEntry {
  kind: "setting";
  value: Json;
}

/** An image, file or sound. No check can read it, so it counts as untrusted content. */
export interface MediaEntry {
  kind: "media";
}

export type Entry = TextEntry | ReasoningEntry | DefinitionEntry | SettingEntry | MediaEntry | CallEntry | ResultEntry;

export function topicOf(entry: TextEntry | ReasoningEntry): Topic {
  return [entry.kind, entry.text.trim(), ("seal" in entry && entry.seal) || null];
}

export function assertReadable(entries: readonly Entry[], { allowMedia }: { allowMedia?: boolean }): void {
  if (allowMedia || !entries.some(({ kind }) => kind === "media")) return;
  throw new GuardError("INVALID_INPUT", {
    problem: "Banister cannot inspect images, files or sound.",
    nextStep: "Send their text instead, or set `allowMedia` to pass them on unread as untrusted content.",
  });
}
