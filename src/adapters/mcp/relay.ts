import { randomUUID } from "node:crypto";
import { type CallToolResult, type Client, ProtocolError, type Tool } from "@modelcontextprotocol/client";
import stableStringify from "fast-json-stable-stringify";
import { findOriginal } from "../../actions/call.js";
import type { Run } from "../../actions/execution.js";
import type { Outcome } from "../../actions/outcome.js";
import { changesThings } from "../../actions/registry.js";
import type { Session, Snapshot } from "../../audit/session.js";
import { GuardError, messageOf } from "../../core/errors.js";
import type { Conversation } from "../../guard/conversation.js";
import type { Memory } from "../../store/memory.js";
import { noteKey, Recall } from "../history-memory.js";
import { taintUnchecked } from "../history-screening.js";
import { approvedCalls } from "../history-tools.js";
import type { Catalogue } from "./catalogue.js";
import { type Packed, pack } from "./results.js";
import { ServerNotes } from "./server-notes.js";

export interface RelaySettings {
  /** The server's id. */
  server: string;
  taskMs: number;
  allowMedia: boolean;
}

/** Names the conversation in which a call to the server last had to wait. */
export const WAITING_IN = "waiting in";

const APPROVED = "A person approved this call, and it ran once. Making it again would be a new request.";
const UNSEEN_NOTE = "mcp: the client may have read anything";
/** The gate's signal ends a call. The client library must not give up first. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** After this, making the same call again is a new request. */
const RESULT_KEPT_MS = 3_600_000;

/** The ids of the calls to a server whose ending the client has not been given yet. */
export function uncollected(memory: Memory, server: string): string[] {
  return [...memory.notes].flatMap(([key, id]) => (key.startsWith(`${server} `) && typeof id === "string" ? id : []));
}

/** Whether a call is still to end, or ended so lately that its client may yet ask for the result. */
export async function isAwaited(session: Session, callId: string): Promise<boolean> {
  const call = await findOriginal(session, callId);
  if (!call) return false;
  return (
    ["held", "queued", "running", "unknown"].includes(call.status) ||
    Date.now() - (call.updatedAt ?? 0) < RESULT_KEPT_MS
  );
}

/** Takes a client's calls through the gate to the server. */
export class Relay {
  readonly #chat: Conversation;
  readonly #client: Client;
  readonly #catalogue: Catalogue;
  readonly #settings: RelaySettings;
  /** By call id, until the client has its result. After a restart the result comes as text alone. */
  readonly #unpackers = new Map<string, Packed["unpack"]>();

  constructor(chat: Conversation, client: Client, catalogue: Catalogue, settings: RelaySettings) {
    this.#chat = chat;
    this.#client = client;
    this.#catalogue = catalogue;
    this.#settings = settings;
  }

  /** MCP has no call ids, so the same call stands for the held one until the client has heard how that ended. */
  async call(name: string, args: unknown): Promise<CallToolResult> {
    const key = noteKey(this.#settings.server, name, stableStringify(args));
    const tool = await this.#catalogue.find(name);
    const waiting = await this.#prepare(name, key);
    const callId = waiting ?? randomUUID();
    const outcome = await this.#chat.call(name, args, { callId, run: this.#runner(tool, callId) });
    const waits = outcome.status === "held" || outcome.status === "unknown";
    if (waits !== Boolean(waiting)) await this.#note(key, waits ? callId : null);

    const unpack = this.#unpackers.get(callId);
    if (!waits) this.#unpackers.delete(callId);
    const { status, ticket } = outcome;
    const text = this.#explain(name, outcome);
    const plain: CallToolResult = { content: [{ type: "text", text }] };
    if (status !== "done") return { ...plain, isError: true, _meta: { "banister/outcome": { status, ticket } } };
    const result = unpack?.(text) ?? plain;
    if (waiting) result.content.push({ type: "text", text: APPROVED });
    return result;
  }

  /** Runs this server's calls that a person has approved, without waiting for the client to ask again. */
  async runApproved(): Promise<void> {
    const recall = await Recall.of(this.#chat);
    if (recall.memory.waiting.size === 0) return;
    const ours = uncollected(recall.memory, this.#settings.server);
    for (const { callId, name, args } of await approvedCalls(recall)) {
      if (!ours.includes(callId)) continue;
      await this.#chat.call(name, args, { callId, run: this.#runner(await this.#catalogue.find(name), callId) });
    }
  }

  /**
   * The proxy sees no messages, so a task is a stretch of time, and what the model read elsewhere is unknown.
   * Gives the id of the waiting call that `key` stands for.
   */
  async #prepare(name: string, key: string): Promise<string | undefined> {
    const recall = await Recall.of(this.#chat);
    const { parts } = recall.engine;
    const facts = parts.tools.get(name)?.facts;
    const mustTaint = facts && changesThings(facts) && !facts.reversible && !recall.memory.notes.has(UNSEEN_NOTE);
    const isOver = ({ row }: Snapshot): boolean => Date.now() - row.task_started_at >= this.#settings.taskMs;
    if (!mustTaint && !isOver(recall) && !recall.memory.notes.get(key)) return undefined;
    return recall.write(async (session) => {
      if (isOver(session)) {
        await parts.handovers.startTask(session);
        session.log("admin", {}, "mcp.task");
      }
      if (mustTaint) {
        taintUnchecked(session, "", "whatever the client read elsewhere");
        session.remember({ note: { key: UNSEEN_NOTE, value: true } });
      }
      const waiting = session.memory.notes.get(key);
      return typeof waiting === "string" && (await isAwaited(session, waiting)) ? waiting : undefined;
    });
  }

  #runner(tool: Tool | undefined, callId: string): Run {
    return async ({ args, signal }) => {
      const options = {
        signal,
        timeout: NO_TIMEOUT_MS,
        toolDefinition: { ...(tool as Tool), outputSchema: undefined },
      };
      const params = { name: (tool as Tool).name, arguments: args };
      const result = await this.#client.callTool(params, options).catch(rethrowUnanswered);
      const { value, unpack } = pack(result, this.#settings.allowMedia && !result.isError);
      if (result.isError) throw new Error(typeof value === "string" ? value : JSON.stringify(value));
      this.#unpackers.set(callId, unpack);
      return value;
    };
  }

  #explain(name: string, outcome: Outcome): string {
    if (outcome.status === "held") {
      return `This call has not run. It is waiting for a person's approval as ticket ${outcome.ticket}. Tell the user so. To get its result later, make exactly the same call again; it runs only once.`;
    }
    if (outcome.status !== "blocked") return outcome.content;
    const changed = this.#catalogue.ticketFor(name);
    if (changed) return `${outcome.content} The server changed this tool; see ticket ${changed}.`;
    if (outcome.limit?.scope !== "task") return outcome.content;
    return `${outcome.content} A new task begins within ${Math.ceil(this.#settings.taskMs / 1000)} seconds.`;
  }

  async #note(key: string, value: string | null): Promise<void> {
    await (await Recall.of(this.#chat)).write(async (session) => {
      session.remember({ note: { key, value } });
      if (value !== null) await new ServerNotes(session, this.#settings.server).set(WAITING_IN, this.#chat.id);
    });
  }
}

/** A server that went silent may have acted first, which the gate treats as it does a timeout. */
function rethrowUnanswered(cause: unknown): never {
  if (cause instanceof ProtocolError) throw cause;
  throw new GuardError("TIMEOUT", {
    problem: `The MCP server gave no answer: ${messageOf(cause)}.`,
    nextStep: "Check that it is still running.",
    cause,
  });
}
