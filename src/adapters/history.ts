import { isInsideTool } from "../actions/delegation.js";
import type { Session } from "../audit/session.js";
import { fence } from "../core/fence.js";
import type { Json } from "../core/json.js";
import type { Refused } from "../core/verdict.js";
import { Conversation } from "../guard/conversation.js";
import { detailOf } from "../review/ticket.js";
import { screenDefinitions } from "./history-definitions.js";
import { type Entry, type ReasoningEntry, type TextEntry, topicOf } from "./history-entries.js";
import { noteKey, Recall } from "./history-memory.js";
import { assertChecked, maskOnly, maskUnread, taintUnchecked, WITHHELD } from "./history-screening.js";
import {
  type ApprovedCall,
  approvedCalls,
  missedOutcomes,
  type ResultEntry,
  resolveCall,
  resolveResult,
} from "./history-tools.js";

export interface HistoryOptions {
  /** The request's system text holds nothing retrieved, so it may vouch for values. Default false. */
  trustSystem?: boolean | undefined;
  /** False leaves tool results unfenced. */
  fence?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** What to say in the model's place. */
export type Refusal = Pick<Refused, "action" | "reply" | "ticket">;

export interface Reconciled {
  /** Use it for the rest of the request: it knows the request's system text. */
  chat: Conversation;
  /** Set if the user's latest message may not go on. Answer with it, and do not call the model. */
  refusal?: Refusal | undefined;
  /** Whether anything was masked, cut or fenced. */
  changed: boolean;
  /** Tell the model these along with the turn's notices. */
  notices: string[];
  approved: ApprovedCall[];
}

type UserNote = { text: string } | Refusal;

/** For this long, a message that nothing has followed counts as retried when it comes again. */
const RETRY_WINDOW_MS = 60_000;

/**
 * Makes a client's history fit for the model by rewriting each entry in place. Only what the conversation has not seen
 * is judged; the rest is masked as before. Nothing in it carries authority: the store says how each call ended, and
 * text that Banister did not deliver is untrusted.
 */
export function reconcile(
  given: Conversation,
  entries: readonly Entry[],
  options: HistoryOptions = {},
): Promise<Reconciled> {
  const chat = withSystem(given, entries, options);
  const work = (recall: Recall): Promise<Reconciled> =>
    new Reconciler(chat, recall, options).run(entries).finally(() => recall.save());
  if (entries.some(({ kind }) => kind === "assistant" || kind === "call")) return Recall.during(chat, work);
  const takeSystem = (recall: Recall, session: Session): void => {
    for (const entry of entries) {
      if (entry.kind === "system" && !vouches(recall, entry, options) && recall.note(topicOf(entry)) === undefined)
        distrustSystem(recall, session, entry);
    }
  };
  return Recall.opening(chat, takeSystem, work);
}

/**
 * Lets later histories hold text that reached the client without passing `chat.output` or `chat.stream` as it stands,
 * such as a refusal. The model is given `original` in its place.
 */
export function rememberReply(
  chat: Conversation,
  delivered: TextEntry | ReasoningEntry,
  original: string = delivered.text,
): Promise<void> {
  const { runtime, caller } = Conversation.internalsOf(chat);
  const note = { key: noteKey(...topicOf(delivered)), value: original };
  return runtime.use(({ parts }) => parts.sessions.write(caller, (session) => session.remember({ note })));
}

/** A `system` that the application gave stays the conversation's own. */
function withSystem(chat: Conversation, entries: readonly Entry[], options: HistoryOptions): Conversation {
  const system = entries.flatMap((entry) => (entry.kind === "system" ? entry.text : [])).join("\n");
  if (chat.system !== undefined || system === "") return chat;
  const { runtime, caller } = Conversation.internalsOf(chat);
  return new Conversation(runtime, {
    ...caller,
    system,
    trustSystem: options.trustSystem ?? caller.trustSystem ?? false,
  });
}

function vouches({ caller }: Recall, { text }: TextEntry, { trustSystem }: HistoryOptions): boolean {
  return trustSystem || (caller.trustSystem !== false && (caller.system?.includes(text) ?? false));
}

/** A system message is made of instructions, so an injection check would cut the application's own words. */
function distrustSystem(recall: Recall, session: Session, entry: TextEntry): string {
  const masked = maskOnly(recall, session, entry.text);
  taintUnchecked(session, entry.text, "the system message");
  return recall.keep(topicOf(entry), masked);
}

class Reconciler {
  readonly #chat: Conversation;
  readonly #recall: Recall;
  readonly #options: HistoryOptions;
  /** A tool of this conversation is asking, so what it sends as the user's message is the model's. */
  readonly #delegated: boolean;
  #refusal: Refusal | undefined;
  #changed = false;

  constructor(chat: Conversation, recall: Recall, options: HistoryOptions) {
    this.#chat = chat;
    this.#recall = recall;
    this.#options = options;
    this.#delegated = isInsideTool(chat.id);
  }

  async run(entries: readonly Entry[]): Promise<Reconciled> {
    const recall = this.#recall;
    const latestUser = entries.findLastIndex(({ kind }) => kind === "user");
    const answered = entries.findLastIndex(({ kind }) => kind === "assistant" || kind === "call" || kind === "result");
    const results = new Set(entries.filter((entry) => entry.kind === "result").map(({ id }) => id));
    const mayReport = [...results].some((id) => recall.told(id)?.call.status !== "done");
    await screenDefinitions(
      recall,
      entries.filter((entry) => entry.kind === "definition"),
    );
    for (const [index, entry] of entries.entries()) {
      if (entry.kind === "user")
        this.#rewrite(entry, await this.#user(entry, { latest: index === latestUser, unanswered: index > answered }));
      else if (entry.kind === "setting") entry.value = await maskUnread(recall, entry.value);
      else if (entry.kind === "media") await this.#media();
      else if (entry.kind !== "call" && entry.kind !== "definition") this.#rewrite(entry, await this.#text(entry));
    }

    // Calls come last: reporting a result is what records its call's arguments.
    if (mayReport) await recall.refresh();
    for (const entry of entries) if (entry.kind === "call") entry.args = await resolveCall(recall, entry);
    return {
      chat: this.#chat,
      refusal: this.#refusal,
      changed: this.#changed,
      notices: missedOutcomes(recall, results),
      approved: await approvedCalls(recall),
    };
  }

  #rewrite(entry: { text: string }, text: string): void {
    this.#changed ||= text !== entry.text;
    entry.text = text;
  }

  async #text(entry: TextEntry | ReasoningEntry | ResultEntry): Promise<string> {
    const recall = this.#recall;
    if (entry.kind === "result") {
      const text = recall.remask(await resolveResult(this.#chat, recall, entry));
      return this.#options.fence === false ? text : fence(text);
    }
    const { kind, text } = entry;
    if (entry.kind === "system" && vouches(recall, entry, this.#options)) return recall.remask(text);
    const heard = kind === "assistant" ? (text.trim() === "" ? text : recall.heard(kind, text)) : undefined;
    if (heard !== undefined) return heard;
    const checked = recall.note<string>(topicOf(entry)) ?? (await this.#judgeUnseen(entry));
    // Reasoning is signed, so it goes back exactly as the model wrote it.
    return kind === "reasoning" ? checked : recall.remask(checked);
  }

  async #judgeUnseen(entry: TextEntry | ReasoningEntry): Promise<string> {
    const { kind, text } = entry;
    const recall = this.#recall;
    if (entry.kind === "system") return recall.write((session) => distrustSystem(recall, session, entry));
    const label = kind === "document" ? "an attached document" : "a reply that Banister did not deliver";
    const verdict = assertChecked(await this.#chat.document(text, { label, signal: this.#options.signal }));
    return recall.keep(topicOf(entry), kind === "reasoning" && verdict.text !== text ? "" : (verdict.text ?? WITHHELD));
  }

  async #user(entry: TextEntry, place: { latest: boolean; unanswered: boolean }): Promise<string> {
    const recall = this.#recall;
    const noted = await this.#settled(recall.note<UserNote & Json>(topicOf(entry)));
    const heard = noted ? undefined : recall.heard("user", entry.text);
    const known = heard === undefined ? noted : { text: heard };
    // Saying "yes" a second time is a new message, and starts a task like any other.
    const isNew = !known || (place.latest && place.unanswered && !this.#delegated && !this.#isRepeat(known));
    if (!isNew && heard !== undefined) return heard;
    const judged = isNew ? await this.#judgeUser(entry, noted !== undefined) : known;
    if ("text" in judged) return recall.remask(judged.text);
    if (place.latest || (isNew && place.unanswered)) this.#refusal = judged;
    return WITHHELD;
  }

  #isRepeat(known: UserNote): boolean {
    const last = this.#recall.memory.messages.at(-1);
    if (!("text" in known)) return known.ticket !== undefined;
    if (last?.role !== "user" || last.withheld || Date.now() - last.at > RETRY_WINDOW_MS) return false;
    return this.#recall.same(last.text, known.text);
  }

  async #judgeUser(entry: TextEntry, noted: boolean): Promise<UserNote> {
    const verdict = await this.#chat.input(entry.text, { signal: this.#options.signal });
    const { action, reply, ticket } = verdict;
    const judged = verdict.text === undefined ? { action, reply, ...(ticket && { ticket }) } : { text: verdict.text };
    // What passed untouched is recognised from the conversation itself.
    if (noted || action !== "pass") this.#recall.keep(topicOf(entry), judged as Json);
    return judged as UserNote;
  }

  /** A held message follows its ticket: approved, it goes on as the reviewer left it. */
  async #settled(noted: UserNote | undefined): Promise<UserNote | undefined> {
    if (!noted || "text" in noted || noted.ticket === undefined) return noted;
    const { tickets } = this.#recall.engine.parts;
    const id = noted.ticket;
    return this.#recall.write(async (session) => {
      const ticket = await tickets.get(session, id);
      if (ticket.status === "open") return noted;
      // The message itself had passed; it only met a paused conversation.
      if (ticket.kind !== "text") return undefined;
      if (ticket.status === "rejected") return { action: "block", reply: tickets.replies.block };
      return { text: detailOf(ticket).decision?.text ?? tickets.heldText(session, ticket) };
    });
  }

  async #media(): Promise<void> {
    if (this.#recall.note(["media"])) return;
    await this.#recall.write((session) => {
      taintUnchecked(session, "", "an image or file");
      this.#recall.keep(["media"], true);
    });
  }
}
