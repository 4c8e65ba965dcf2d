import { GuardError } from "../core/errors.js";
import { KeyedQueue } from "../core/keyed-queue.js";
import type { Masker } from "../core/placeholders.js";
import type { Exposure } from "../core/vault.js";
import type { Db } from "../store/backend.js";
import { Journal } from "../store/journal.js";
import type { Memory } from "../store/memory.js";
import type { Store } from "../store/store.js";
import type { ConversationRow } from "../store/tables.js";
import { appendEvents } from "./chain.js";
import { ownContacts } from "./own-contacts.js";
import { type Finders, Session, type Snapshot } from "./session.js";

/** A conversation as its user's side of the application names it. */
export interface Caller {
  id: string;
  user?: string | undefined;
  role?: string | undefined;
  system?: string | undefined;
  /** False where the system prompt may hold retrieved text, so that it vouches for nothing. */
  trustSystem?: boolean | undefined;
  tools?: readonly string[] | undefined;
}

/** A caller, whose claim to the conversation is checked, or a bare id for Banister's own work and reviewers'. */
export type Party = Caller | string;

interface SessionSettings {
  finders: Finders;
  /** Marks every log entry as written in observe-only mode. */
  observe: boolean;
  /** Hears of each committed session. */
  onCommit(session: Session): void;
}

/** The one way to read or change a conversation. */
export class Sessions {
  readonly store: Store;
  readonly #journal: Journal;
  readonly #settings: SessionSettings;
  // The cached memory is shared, so one conversation's transactions take turns within the process too.
  readonly #turns = new KeyedQueue();

  constructor(store: Store, settings: SessionSettings) {
    this.store = store;
    this.#journal = new Journal(store.keys);
    this.#settings = settings;
  }

  async read(party: Party): Promise<Snapshot> {
    const current = await this.#exclusive(party, "read", async (db, id) => {
      const row = await this.#journal.find(db, id);
      if (!row) return undefined;
      assertOwner(party, row);
      return { row, memory: await this.#journal.recall(db, row) };
    });
    return current && !bringsNews(party, current) ? current : this.write(party, ({ row, memory }) => ({ row, memory }));
  }

  async write<T>(
    party: Party,
    work: (session: Session) => T | Promise<T>,
    access: "write" | "durable" = "write",
  ): Promise<T> {
    const { session, result } = await this.#exclusive(party, access, async (db, id) => {
      const stored = await this.#journal.lock(db, id, typeof party === "string" ? null : (party.user ?? null));
      assertOwner(party, stored);
      const memory = await this.#journal.recall(db, stored);
      const session = new Session(db, this.store.keys, { ...stored }, memory, this.#settings.finders);
      if (typeof party !== "string") takeNews(party, session);
      else if (stored.version === 0) throw noConversation(id);
      const result = await work(session);
      await this.#save(session, stored);
      return { session, result };
    });
    this.#settings.onCommit(session);
    return result;
  }

  /** Gives placeholders, touching the store only for values that are new to the conversation. */
  masker(party: Party, memory: Memory, exposure: Exposure): Masker {
    return (values) => {
      const known = values.map((value) => memory.vault.placeholderOf(value, exposure));
      if (known.every((name) => name !== undefined)) return known;
      return this.write(party, (session) => session.placeholders(values, exposure));
    };
  }

  #exclusive<T>(
    party: Party,
    access: "read" | "write" | "durable",
    work: (db: Db, id: string) => Promise<T>,
  ): Promise<T> {
    const id = typeof party === "string" ? party : party.id;
    return this.#turns.run(id, async () => {
      try {
        return await this.store.run(access, (db) => work(db, id));
      } catch (error) {
        this.#journal.forget(id);
        throw error;
      }
    });
  }

  async #save({ db, keys, row, memory, entries, events }: Session, stored: ConversationRow): Promise<void> {
    if (entries.length > 0 || row.version === 0) this.#journal.append(db, row, memory, entries);
    this.#journal.save(db, row, stored);
    if (events.length === 0) return;
    if (this.#settings.observe) for (const event of events) event.data = { ...event.data, observeOnly: true };
    await appendEvents(db, keys, { conversation: row.id, user_id: row.user_id }, events);
  }
}

function assertOwner(party: Party, row: ConversationRow): void {
  if (typeof party === "string" || row.user_id === (party.user ?? null)) return;
  throw new GuardError("WRONG_USER", {
    problem: `The conversation ${JSON.stringify(row.id)} belongs to another user.`,
    nextStep: "Pass the `user` that started it, or use a new id.",
  });
}

function noConversation(id: string): GuardError {
  return new GuardError("NOT_FOUND", {
    problem: `There is no conversation ${JSON.stringify(id)}.`,
    nextStep: "Check the id.",
  });
}

/** Whether the caller states something that the conversation does not hold yet. */
function bringsNews(party: Party, { row, memory }: Snapshot): boolean {
  if (typeof party === "string") return false;
  return (
    (party.tools !== undefined && JSON.stringify(party.tools) !== row.tools) ||
    (party.system !== undefined && party.system !== memory.system?.text)
  );
}

function takeNews({ tools, system, trustSystem = true }: Caller, session: Session): void {
  if (tools !== undefined) session.row.tools = JSON.stringify(tools);
  if (system === undefined || system === session.memory.system?.text) return;
  const masked = session.maskText(system);
  session.remember({ system: { text: system, masked } });
  if (trustSystem) {
    session.remember({ observation: { kind: "system", text: system } });
    session.placeholders(ownContacts(masked, session.memory.vault), "user");
  }
  session.log("system", { text: masked, trusted: trustSystem });
}
