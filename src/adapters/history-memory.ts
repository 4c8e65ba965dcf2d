import { hash } from "node:crypto";
import type { View } from "../audit/inspection.js";
import type { Session, Snapshot } from "../audit/session.js";
import type { Caller } from "../audit/sessions.js";
import type { Json } from "../core/json.js";
import type { Message } from "../core/message.js";
import type { Masker } from "../core/placeholders.js";
import type { Exposure } from "../core/vault.js";
import { Conversation } from "../guard/conversation.js";
import type { Engine } from "../guard/engine.js";
import type { Memory } from "../store/memory.js";
import { HistoryIndex, remask, type Speaker, type Told } from "./history-index.js";

/** What a note is about. */
export type Topic = [kind: string, ...about: Json[]];

/**
 * What a conversation already knows of a client's history. Most messages are recognised from the conversation itself;
 * a note is kept only for one that reads differently there, such as a refused message.
 */
export class Recall implements View {
  readonly engine: Engine;
  readonly caller: Caller;
  readonly #unsaved = new Map<string, Json>();
  #snapshot: Snapshot;
  #said: ReturnType<HistoryIndex["saidSoFar"]> | undefined;
  #kindsNoted: Set<string> | undefined;

  private constructor(engine: Engine, caller: Caller, snapshot: Snapshot) {
    this.engine = engine;
    this.caller = caller;
    this.#snapshot = snapshot;
  }

  /** The guard does not close until `work` has ended. */
  static during<T>(chat: Conversation, work: (recall: Recall) => T | Promise<T>): Promise<T> {
    const { runtime, caller } = Conversation.internalsOf(chat);
    return runtime.use(async (engine) => work(new Recall(engine, caller, await engine.parts.sessions.read(caller))));
  }

  /** `during`, for a conversation that is probably new: `first` shares the session that creates it. */
  static opening<T>(
    chat: Conversation,
    first: (recall: Recall, session: Session) => void,
    work: (recall: Recall) => Promise<T>,
  ): Promise<T> {
    const { runtime, caller } = Conversation.internalsOf(chat);
    return runtime.use(async (engine) => {
      const opened = await engine.parts.sessions.write(caller, (session) => {
        const recall = new Recall(engine, caller, { row: session.row, memory: session.memory });
        first(recall, session);
        recall.#saveIn(session);
        return recall;
      });
      return work(opened);
    });
  }

  static of(chat: Conversation): Promise<Recall> {
    return Recall.during(chat, (recall) => recall);
  }

  get row(): Snapshot["row"] {
    return this.#snapshot.row;
  }

  get memory(): Memory {
    return this.#snapshot.memory;
  }

  /** The messages that arrived since the model's last turn. */
  get untold(): Message[] {
    return this.memory.messages.slice(this.#snapshot.row.messages_told);
  }

  readonly masker = (exposure: Exposure): Masker =>
    this.engine.parts.sessions.masker(this.caller, this.memory, exposure);

  async refresh(): Promise<void> {
    this.#snapshot = await this.engine.parts.sessions.read(this.caller);
  }

  /** A session, which also saves the notes kept until it ends. */
  write<T>(work: (session: Session) => T | Promise<T>): Promise<T> {
    return this.engine.parts.sessions.write(this.caller, async (session) => {
      const result = await work(session);
      this.#saveIn(session);
      return result;
    });
  }

  remask<T extends Json>(value: T): T {
    return remask(this.memory, value);
  }

  /** The message, masked, if the conversation held it when it was first asked. */
  heard(role: Speaker, text: string): string | undefined {
    this.#said ??= HistoryIndex.of(this.memory).saidSoFar();
    const masked = this.remask(text);
    return this.#said(role, masked) ? masked : undefined;
  }

  /** Whether the two are one message once masked. */
  same(one: string, other: string): boolean {
    return this.remask(one).trim() === this.remask(other).trim();
  }

  told(callId: string): Told | undefined {
    return HistoryIndex.of(this.memory).told(callId);
  }

  note<T extends Json>(topic: Topic): T | undefined {
    // Most conversations have no note of most kinds, and then nothing needs hashing.
    if (!this.#kinds().has(topic[0])) return undefined;
    const key = noteKey(...topic);
    return (this.#unsaved.has(key) ? this.#unsaved.get(key) : this.memory.notes.get(key)) as T | undefined;
  }

  /** The note is saved by the next `write`, or by `save`. */
  keep<T extends Json>(topic: Topic, value: T): T {
    this.#kinds().add(topic[0]);
    this.#unsaved.set(noteKey(...topic), value);
    return value;
  }

  async save(): Promise<void> {
    if (this.#unsaved.size > 0) await this.write(() => {});
  }

  #saveIn(session: Session): void {
    for (const [key, value] of this.#unsaved) session.remember({ note: { key, value } });
    this.#unsaved.clear();
    this.#snapshot = { row: this.#snapshot.row, memory: session.memory };
  }

  #kinds(): Set<string> {
    this.#kindsNoted ??= new Set(Array.from(this.memory.notes.keys(), (key) => key.slice(0, key.indexOf(" "))));
    return this.#kindsNoted;
  }
}

/** Names a note by what it is about. */
export function noteKey(...[kind, ...about]: Topic): string {
  return `${kind} ${hash("sha256", JSON.stringify(about), "base64url")}`;
}
