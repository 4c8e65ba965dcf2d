import type { JsonObject } from "../../core/json.js";
import { PLACEHOLDER } from "../../core/placeholders.js";
import type { Verdict } from "../../core/verdict.js";
import { Conversation } from "../../guard/conversation.js";
import { type Refusal, rememberReply } from "../history.js";
import { Recall } from "../history-memory.js";
import { screenAside, screenFields, WITHHELD } from "../history-screening.js";
import {
  type CallPart,
  type End,
  partEvent,
  type ReasoningPart,
  type Reply,
  type ReplyEvent,
  type TextPart,
} from "./format.js";
import { type NameCall, releaseCalls } from "./release.js";

export interface ReplyContext {
  chat: Conversation;
  /** The reply must be JSON, so Banister's own words are given as a refusal. */
  structured: boolean;
  nameCall: NameCall;
  signal: AbortSignal;
  /** Cancels the upstream call. */
  stop(): void;
}

const START: ReplyEvent = { type: "start", head: {} };
const END: End = { type: "end", finish: [] };

/** How the formats say that the model did not get to finish. Its last call may lack arguments, and still parse. */
const CUT_SHORT = new Set([
  ...["length", "content_filter", "incomplete"],
  ...["max_tokens", "refusal", "model_context_window_exceeded", "schema_enforcement_failed"],
]);

export function wasCutShort({ finish }: End): boolean {
  return CUT_SHORT.has(finish[0] ?? "");
}

const JSON_MARK = new RegExp(`\\\\.|"|${PLACEHOLDER.source}`, "g");

/** Banister's answer in the model's place. */
export async function refusalReply(context: ReplyContext, { action, reply, ticket }: Refusal): Promise<ReplyEvent[]> {
  await rememberReply(context.chat, { kind: "assistant", text: reply });
  const banister = { action, ...(ticket && { ticket }) };
  return [START, ownWords(context, reply), { ...END, tail: { banister } }];
}

/** A reply that only hands the client an approved call. */
export function callReply(call: CallPart): ReplyEvent[] {
  return [START, partEvent(call), END];
}

function ownWords({ structured }: ReplyContext, text: string): ReplyEvent {
  return partEvent({ kind: structured ? "refusal" : "text", text });
}

/** Rewrites the pieces of one text. In JSON, a placeholder that stands for a number needs quotes. */
function placeholderQuoter({ structured }: ReplyContext): (piece: string) => string {
  if (!structured) return (piece) => piece;
  let inString = false;
  return (piece) =>
    piece.replace(JSON_MARK, (mark) => {
      if (mark === '"') inString = !inString;
      return !inString && mark.startsWith("[") ? `"${mark}"` : mark;
    });
}

/** The model's reply, checked. Its calls wait for the end, and are released only if all of its text passed. */
export class CheckedReply implements AsyncIterable<ReplyEvent> {
  readonly #context: ReplyContext;
  readonly #source: AsyncIterator<ReplyEvent> | Iterator<ReplyEvent>;
  readonly #calls: CallPart[] = [];
  /** What the client has been given of the first choice. */
  #said = "";
  #lookahead: ReplyEvent | undefined;
  #refused: Verdict | undefined;

  constructor(context: ReplyContext, reply: Reply) {
    this.#context = context;
    this.#source = Array.isArray(reply) ? reply.values() : reply[Symbol.asyncIterator]();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<ReplyEvent> {
    let end = END;
    try {
      let event = await this.#next();
      if (event?.type !== "start") yield START;
      for (; event; event = await this.#next()) {
        if (event.type === "start") yield event;
        else if (event.type === "end") end = event;
        else if (event.type === "part") yield* await this.#part(event);
        else {
          if (!this.#refused) yield* this.#streamedText(event);
          // Text that was read to its end leaves little more to pay for, and the usage is still to come.
          if (!this.#refused || this.#lookahead) continue;
          this.#context.stop();
          break;
        }
      }
    } finally {
      // This is what ends the turn, which must be over before its calls reach the gate.
      await this.#source.return?.();
    }
    yield* await this.#conclude(end);
  }

  async #next(): Promise<ReplyEvent | undefined> {
    const waiting = this.#lookahead;
    this.#lookahead = undefined;
    return waiting ?? (await this.#source.next()).value;
  }

  async #part({ part, choice }: Extract<ReplyEvent, { type: "part" }>): Promise<ReplyEvent[]> {
    if (part.kind === "reasoning") return [partEvent(await this.#reasoning(part), choice)];
    if (part.kind === "call") {
      if (choice === 0) this.#calls.push(part);
      return [];
    }
    if (part.streamed || part.text === "" || (choice === 0 && this.#refused)) return [];
    const { chat, signal, structured } = this.#context;
    const verdict = await chat.output(part.text, { signal });
    const text = placeholderQuoter(this.#context)(verdict.text ?? verdict.reply);
    const kind = verdict.text === undefined && structured ? "refusal" : part.kind;
    const logprobs = text === part.text ? part.logprobs : undefined;
    return [partEvent(await this.#delivered({ ...part, kind, text, logprobs }, verdict, choice), choice)];
  }

  async *#streamedText(first: Extract<ReplyEvent, { type: "delta" }>): AsyncGenerator<ReplyEvent> {
    const { chat, signal } = this.#context;
    const { item } = first;
    const stream = chat.stream(this.#deltas(first), { signal });
    let text = "";
    const quote = placeholderQuoter(this.#context);
    for await (const checked of stream) {
      const piece = quote(checked);
      text += piece;
      yield { type: "delta", text: piece, item };
    }
    const closing = this.#lookahead?.type === "part" ? this.#lookahead.part : undefined;
    const citations = closing?.kind === "text" && closing.streamed ? closing.citations : undefined;
    yield partEvent(
      await this.#delivered({ kind: "text", text, streamed: true, item, citations }, await stream.verdict),
    );
  }

  async *#deltas(first: ReplyEvent): AsyncGenerator<string> {
    let event: ReplyEvent | undefined = first;
    for (; event?.type === "delta"; event = await this.#next()) yield event.text;
    this.#lookahead = event;
  }

  async #delivered(part: TextPart, verdict: Verdict, choice = 0): Promise<TextPart> {
    const passed = verdict.text !== undefined;
    if (choice === 0) this.#said += part.text;
    if (choice === 0 && !passed) this.#refused = verdict;
    if (part.text !== verdict.text) await rememberReply(this.#context.chat, { kind: "assistant", text: part.text });
    const { citations } = part;
    if (!passed || citations === undefined) return { ...part, citations: undefined };
    return {
      ...part,
      citations: (await Recall.during(this.#context.chat, (recall) => screenFields(recall, "output", citations))).value,
    };
  }

  async #reasoning(part: ReasoningPart): Promise<ReasoningPart> {
    const verdict =
      part.text === ""
        ? part
        : await Recall.during(this.#context.chat, (recall) => screenAside(recall, "output", part.text));
    const checked = { ...part, text: verdict.text ?? WITHHELD };
    await rememberReply(this.#context.chat, checked, part.text);
    return checked;
  }

  async #conclude(end: End): Promise<ReplyEvent[]> {
    const { chat, nameCall, signal } = this.#context;
    const ending = (banister: JsonObject): End => ({ ...end, tail: { ...end.tail, banister } });
    if (this.#refused) {
      const { action, ticket } = this.#refused;
      return [ending({ action, ...(ticket && { ticket }) })];
    }
    if (this.#calls.length === 0 || wasCutShort(end)) return [end];
    const { released, withheld } = await releaseCalls(chat, this.#calls, nameCall, signal);
    const calls = released.map((call) => partEvent(call));
    if (withheld.length === 0) return [...calls, end];

    const { settings } = Conversation.internalsOf(chat).runtime;
    // When a person is needed Banister tells the user itself: a fooled model might say that the action is done.
    const replies = new Set(withheld.flatMap(({ outcome }) => outcome.reply ?? []));
    if (replies.size + released.length === 0) replies.add(settings.replies.block);
    const ticket = withheld.find(({ outcome }) => outcome.ticket)?.outcome.ticket;
    const details = withheld.map(({ tool, outcome }) => ({
      // A model can write anything as a tool's name.
      tool: settings.tools.has(tool) ? tool : undefined,
      status: outcome.status,
      ticket: outcome.ticket,
      reason: outcome.reason,
    }));
    const banister = { action: ticket ? "review" : "block", ticket, withheld: details };
    return [...(await this.#append([...replies].join(" "))), ...calls, ending(banister as JsonObject)];
  }

  async #append(words: string): Promise<ReplyEvent[]> {
    if (words === "") return [];
    const text = this.#said === "" ? words : `\n\n${words}`;
    // One format gives it back joined to the model's text, and the others on its own.
    for (const form of new Set([text, this.#said + text]))
      await rememberReply(this.#context.chat, { kind: "assistant", text: form });
    return [ownWords(this.#context, text)];
  }
}
