import type { Json } from "../core/json.js";
import type { Message } from "../core/message.js";
import { Vault, type VaultEntry } from "../core/vault.js";

/** One fact added to a conversation's journal. */
export type JournalEntry =
  | { system: { text: string; masked: string } }
  | { message: Message }
  | { masked: VaultEntry }
  /** For provenance, which alone knows its shape. */
  | { observation: object }
  /** For a door, such as which messages of a client's history were already judged. */
  | { note: { key: string; value: Json } }
  | { waiting: { ticket: string; tool: string } }
  | { decided: string };

/** What a conversation remembers: its journal, folded. Any process folds the same journal to the same memory. */
export class Memory {
  readonly epoch: string;
  readonly messages: Message[] = [];
  /** The messages that a model or a check may see. */
  readonly history: Message[] = [];
  readonly vault = new Vault();
  readonly observations: object[] = [];
  /** The tool of each call that waits for a person, by ticket. */
  readonly waiting = new Map<string, string>();
  readonly notes = new Map<string, Json>();
  system: { text: string; masked: string } | undefined;
  /** How many journal rows are folded in. */
  version = 0;
  /** Their size, which bounds the cache. */
  bytes = 0;

  constructor(epoch: string) {
    this.epoch = epoch;
  }

  /** The history from the user's `exchanges`-th last message on. */
  latest(exchanges: number): Message[] {
    let seen = 0;
    return this.history.slice(
      Math.max(
        0,
        this.history.findLastIndex(({ role }) => role === "user" && ++seen >= exchanges),
      ),
    );
  }

  apply(entry: JournalEntry): void {
    if ("message" in entry) {
      this.messages.push(entry.message);
      if (!entry.message.withheld) this.history.push(entry.message);
    } else if ("masked" in entry) this.vault.add(entry.masked);
    else if ("observation" in entry) this.observations.push(entry.observation);
    else if ("note" in entry) this.notes.set(entry.note.key, entry.note.value);
    else if ("system" in entry) this.system = entry.system;
    else if ("waiting" in entry) this.waiting.set(entry.waiting.ticket, entry.waiting.tool);
    else this.waiting.delete(entry.decided);
  }
}
