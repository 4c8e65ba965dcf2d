import { APPROVED_SUFFIX } from "../actions/conclude.js";
import type { Json } from "../core/json.js";
import { type Finder, maskJson } from "../core/masking.js";
import type { Message } from "../core/message.js";
import type { Memory } from "../store/memory.js";

/** What the conversation's latest word on a tool call was. */
export type Told = Message & Required<Pick<Message, "call">>;

export type Speaker = "user" | "assistant";

/** Where each masked, trimmed text first stands in the history. It is good for as long as no more values are masked. */
type Spoken = Record<Speaker, Map<string, number>> & { values: number; read: number };

const indexes = new WeakMap<Memory, HistoryIndex>();

/** Look-ups into a conversation's messages. Clients send them all again with each request, so it reads each once. */
export class HistoryIndex {
  readonly #memory: Memory;
  readonly #told = new Map<string, Told>();
  #toldRead = 0;
  #spoken: Spoken | undefined;

  private constructor(memory: Memory) {
    this.#memory = memory;
  }

  static of(memory: Memory): HistoryIndex {
    const index = indexes.get(memory) ?? new HistoryIndex(memory);
    indexes.set(memory, index);
    return index;
  }

  told(callId: string): Told | undefined {
    const { history } = this.#memory;
    for (; this.#toldRead < history.length; this.#toldRead++) {
      const message = history[this.#toldRead] as Message;
      if (!isTold(message)) continue;
      const { id } = message.call;
      this.#told.set(followsApproval(message) ? id.slice(0, -APPROVED_SUFFIX.length) : id, message);
    }
    return this.#told.get(callId);
  }

  /** Tells whether a masked text is among the messages that there are now. */
  saidSoFar(): (role: Speaker, masked: string) => boolean {
    const { history, vault } = this.#memory;
    const values = vault.entries().filter(({ exposure }) => exposure !== "log").length;
    if (this.#spoken?.values !== values) this.#spoken = { user: new Map(), assistant: new Map(), values, read: 0 };
    const spoken = this.#spoken;
    const { length } = history;
    for (; spoken.read < length; spoken.read++) {
      const { role, text } = history[spoken.read] as Message;
      if (role !== "user" && role !== "assistant") continue;
      const masked = remask(this.#memory, text).trim();
      if (!spoken[role].has(masked)) spoken[role].set(masked, spoken.read);
    }
    return (role, masked) => (spoken[role].get(masked.trim()) ?? length) < length;
  }
}

/** Puts the placeholders that the model knows in place of their values. */
export function remask<T extends Json>({ vault }: Memory, value: T): T {
  if (typeof value === "string" && vault.recognise(value, "model").length === 0) return value;
  const find: Finder = (text) => vault.recognise(text, "model");
  return maskJson(value, find, (values) => values.map((found) => vault.entryFor(found, "model").placeholder)) as T;
}

export function isTold(message: Message): message is Told {
  return message.call !== undefined;
}

/** Whether it tells how a call ended after a person approved it. */
export function followsApproval({ call }: Told): boolean {
  return call.id.endsWith(APPROVED_SUFFIX);
}
