import { type Json, toJson } from "../core/json.js";
import { type Finder, maskJson } from "../core/masking.js";
import type { Message } from "../core/message.js";
import type { Sensitive } from "../core/placeholders.js";
import type { Exposure } from "../core/vault.js";
import type { Db } from "../store/backend.js";
import type { Keys } from "../store/keys.js";
import type { JournalEntry, Memory } from "../store/memory.js";
import type { ConversationRow } from "../store/tables.js";
import type { EventType, NewEvent } from "./event.js";

/** A conversation as it stood at one moment. */
export interface Snapshot {
  readonly row: Readonly<ConversationRow>;
  readonly memory: Memory;
}

/** What must stay out of the log, and what must stay away from the model. */
export type Finders = Record<"log" | "model", Finder>;

/** One transaction on one conversation: its changes and their log entries commit together or not at all. */
export class Session implements Snapshot {
  readonly db: Db;
  readonly keys: Keys;
  /** Change it freely; it is saved with the transaction. */
  readonly row: ConversationRow;
  readonly memory: Memory;
  readonly entries: JournalEntry[] = [];
  readonly events: NewEvent[] = [];
  /** Whether it queued a ticket event. */
  published = false;
  readonly #finders: Finders;

  constructor(db: Db, keys: Keys, row: ConversationRow, memory: Memory, finders: Finders) {
    this.db = db;
    this.keys = keys;
    this.row = row;
    this.memory = memory;
    this.#finders = finders;
  }

  remember(entry: JournalEntry): void {
    this.memory.apply(entry);
    this.entries.push(entry);
  }

  say(message: Omit<Message, "at">): void {
    this.remember({ message: { at: Date.now(), ...message } });
  }

  /** `data` must already be masked. */
  log(type: EventType, data: object, action?: string): void {
    this.events.push({ type, action, data });
  }

  /** Begins the work on a new user message. */
  startTask(): void {
    Object.assign(this.row, { task: this.row.task + 1, task_started_at: Date.now(), in_turn: 0 });
  }

  placeholders(values: readonly Sensitive[], exposure: Exposure): string[] {
    const { vault } = this.memory;
    return values.map((value) => {
      const known = vault.placeholderOf(value, exposure);
      if (known !== undefined) return known;
      const masked = vault.entryFor(value, exposure);
      this.remember({ masked });
      return masked.placeholder;
    });
  }

  /** A copy that is fit for the log, a ticket or a notification. */
  mask(value: unknown): Json {
    return this.#mask(toJson(value), "log");
  }

  maskText(text: string): string {
    return this.mask(text) as string;
  }

  /** For the application's own objects: one that refers to itself, such as a database model, must not stop the work. */
  maskAnything(value: unknown): Json | undefined {
    try {
      return value === undefined ? undefined : this.mask(value);
    } catch {
      return "[cannot be written as JSON]";
    }
  }

  /** A copy for the conversation's messages, in which restored values are placeholders again. */
  maskForModel(value: Json): Json {
    return this.#mask(value, "model");
  }

  /** The same for what a reviewer writes to the user, who has then seen its values. */
  maskForUser(text: string): string {
    return this.#mask(text, "user") as string;
  }

  #mask(value: Json, exposure: Exposure): Json {
    const reader = exposure === "log" ? exposure : "model";
    const find: Finder = (text) => [...this.#finders[reader](text), ...this.memory.vault.recognise(text, reader)];
    return maskJson(value, find, (values) => this.placeholders(values, exposure)) as Json;
  }
}
