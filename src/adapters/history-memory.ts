import { createHash } from "node:crypto";
import type { Session, Snapshot } from "../audit/session.js";
import type { Caller } from "../audit/sessions.js";
import type { Json } from "../core/json.js";
import { type Finder, maskJson } from "../core/masking.js";
import type { Message } from "../core/message.js";
import type { Engine } from "../guard/engine.js";
import type { Memory } from "../store/memory.js";

/** What the conversation's latest word on a tool call was. */
export type Told = Message & Required<Pick<Message, "call">>;

const APPROVED_SUFFIX = "-approved";

/**
 * What a conversation already knows of a client's history. Most messages are recognised from the conversation itself;
 * a note is kept only for one that reads differently there, such as a refused message.
 */
export class Recall {
  readonly engine: Engine;
  readonly caller: Caller;
  #snapshot: Snapshot;
  #said: Set<string> | undefined;
  #told: Map<string, Told> | undefined;

  private constructor(engine: Engine, caller: Caller, snapshot: Snapshot) {
    this.engine = engine;
    this.caller = caller;
    this.#snapshot = snapshot;
  }

  static async of(engine: Engine, caller: Caller): Promise<Recall> {
    return new Recall(engine, caller, await engine.parts.sessions.read(caller));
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

  async refresh(): Promise<void> {
    this.#snapshot = await this.engine.parts.sessions.read(this.caller);
    this.#told = undefined;
  }

  write<T>(work: (session: Session) => T | Promise<T>): Promise<T> {
    return this.engine.parts.sessions.write(this.caller, work);
  }

  /** Puts the placeholders that the model knows in place of their values. */
  remask<T extends Json>(value: T): T {
    const { vault } = this.memory;
    const find: Finder = (text) => vault.recognise(text, "model");
    return maskJson(value, find, (values) => values.map((found) => vault.entryFor(found, "model").placeholder)) as T;
  }

  /** Whether the conversation held this message, masked, when it was first asked. */
  heard(role: "user" | "assistant", text: string): boolean {
    this.#said ??= new Set(this.memory.history.map((message) => this.#spoken(message.role, message.text)));
    return this.#said.has(this.#spoken(role, text));
  }

  /** Whether the two are one message once masked. */
  same(one: string, other: string): boolean {
    return this.#spoken("user", one) === this.#spoken("user", other);
  }

  told(callId: string): Told | undefined {
    this.#told ??= new Map(this.memory.history.filter(isTold).map((message) => [callIdOf(message), message]));
    return this.#told.get(callId);
  }

  note<T extends Json>(key: string): T | undefined {
    return this.memory.notes.get(key) as T | undefined;
  }

  keep(key: string, value: Json): Promise<void> {
    return this.write((session) => session.remember({ note: { key, value } }));
  }

  #spoken(role: string, text: string): string {
    return `${role} ${this.remask(text.trim())}`;
  }
}

/** Names a note by what it is about. */
export function noteKey(kind: string, ...about: Json[]): string {
  return `${kind} ${createHash("sha256").update(JSON.stringify(about)).digest("base64url")}`;
}

export function isTold(message: Message): message is Told {
  return message.call !== undefined;
}

/** Whether it tells how a call ended after a person approved it. */
export function followsApproval({ call }: Told): boolean {
  return call.id.endsWith(APPROVED_SUFFIX);
}

function callIdOf(message: Told): string {
  return followsApproval(message) ? message.call.id.slice(0, -APPROVED_SUFFIX.length) : message.call.id;
}
