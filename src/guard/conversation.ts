import type { Report, Run } from "../actions/execution.js";
import type { Outcome } from "../actions/outcome.js";
import { describeTool } from "../actions/registry.js";
import type { Assessment, Recorded } from "../actions/rehearsal.js";
import type { ResultOf, Tools } from "../actions/tool.js";
import type { Caller } from "../audit/sessions.js";
import { invalidOption } from "../core/errors.js";
import type { Message } from "../core/message.js";
import type { ModelTool } from "../core/model.js";
import { assertKnownKeys } from "../core/options.js";
import type { Usage } from "../core/usage.js";
import type { ChatVerdict } from "../core/verdict.js";
import type { Handover } from "../review/handovers.js";
import type { Claim } from "./calls.js";
import { assertIdentifier, assertText, callerKey } from "./identifiers.js";
import type { Runtime } from "./runtime.js";
import { type CheckedStream, streamOutput } from "./stream.js";
import type { DocumentOptions, TextOptions } from "./texts.js";
import type { TurnEnding, TurnRequest } from "./turn-accounts.js";
import type { Turn, TurnOptions } from "./turns.js";

export interface ConversationOptions<T extends Tools = Tools> {
  /** The same id has the same state in any process. */
  id: string;
  /** The conversation belongs to its first user. */
  user?: string;
  /** `admin` unlocks tools with that permission. Take it from your own sign-in, never from the chat. */
  role?: string;
  /** The system prompt. Its values count as trusted, and replies are checked for leaking it. */
  system?: string;
  /** False if `system` may hold retrieved text, so that it vouches for nothing. */
  trustSystem?: boolean;
  /** Narrows the allow-list, until another list is given. */
  tools?: readonly (keyof T & string)[];
}

export interface CallOptions {
  /** Repeating it gives the stored outcome in place of a second run. Pass the id that the model gave. */
  callId?: string;
  /** Runs the tool, for frameworks that keep the code themselves. */
  run?: Run;
}

export interface ClaimOptions extends Pick<CallOptions, "callId"> {
  /** How long to wait for the call's lock. Default 10,000. */
  waitMs?: number;
  /** The claim's holder may hand the call to `chat.call` in place of running it. */
  adoptable?: boolean;
}

/** One conversation with one user. It holds no state of its own, so make one per request if that is easier. */
export class Conversation<T extends Tools = Tools> {
  readonly id: string;
  readonly user: string | undefined;
  readonly system: string | undefined;
  readonly #runtime: Runtime;
  readonly #caller: Caller;

  constructor(runtime: Runtime, options: ConversationOptions<T>) {
    assertKnownKeys("A conversation", options, ["id", "user", "role", "system", "trustSystem", "tools"]);
    assertIdentifier("id", options.id);
    assertIdentifier("user", options.user, { optional: true });
    assertIdentifier("role", options.role, { optional: true });
    assertText("system", options.system, { optional: true });
    const { tools = [] } = options;
    const stray = Array.isArray(tools) ? tools.find((name) => !runtime.settings.tools.has(name)) : String(tools);
    if (stray !== undefined) {
      throw invalidOption(
        `A conversation's \`tools\` must be a list of the guard's tools, and \`${stray}\` is not.`,
        "It can only narrow the allow-list.",
      );
    }
    this.id = options.id;
    this.user = options.user;
    this.system = options.system;
    this.#runtime = runtime;
    this.#caller = { ...options };
  }

  /** The engine behind a conversation, for Banister's own doors. */
  static internalsOf(chat: Conversation): { runtime: Runtime; caller: Caller } {
    return { runtime: chat.#runtime, caller: chat.#caller };
  }

  /**
   * Checks a message from the user and starts a task. No tool runs until it has passed.
   * From inside one of this conversation's tools it is the model's text: it vouches for nothing and starts no task.
   */
  input(text: string, options?: TextOptions): Promise<ChatVerdict> {
    return this.#runtime.use(
      ({ calls }) => calls.input(this.#caller, text, options),
      () => this.#runtime.unrecordedInputs.add(callerKey(this.#caller)),
    ) as Promise<ChatVerdict>;
  }

  /** Checks anything retrieved, and notes that the model has read untrusted content. */
  document(text: string, options?: DocumentOptions): Promise<ChatVerdict> {
    return this.#runtime.use(({ texts }) =>
      texts.check(this.#caller, "document", text, options),
    ) as Promise<ChatVerdict>;
  }

  /** Checks a reply, and gives the user their own masked values back. */
  output(text: string, options?: TextOptions): Promise<ChatVerdict> {
    return this.#runtime.use(({ texts }) => texts.check(this.#caller, "output", text, options)) as Promise<ChatVerdict>;
  }

  /** Checks a reply as it arrives. Nothing unchecked comes out. */
  stream(pieces: AsyncIterable<string> | Iterable<string>, options?: TextOptions): CheckedStream {
    return streamOutput(this.#runtime, this.#caller, pieces, options);
  }

  /** Makes one model call within the budgets, and gives its reply. Throws a `HandoverError` at a limit. */
  turn<Reply>(callModel: (turn: Turn) => Reply | Promise<Reply>, options: TurnOptions<Reply> = {}): Promise<Reply> {
    return this.#runtime.use((engine, { takeTurn }) => takeTurn(engine, this.#caller, callModel, options));
  }

  /** `turn` in two halves, for a model that is called elsewhere. `endTurn` may come from any process. */
  beginTurn(request: TurnRequest = {}): Promise<{ turnId: string; notices: string[] }> {
    return this.#runtime.use((engine, { beginTurn }) => beginTurn(engine, this.#caller, request));
  }

  /** Settles a turn once; repeating it does nothing. */
  endTurn(turnId: string, ending: TurnEnding = {}): Promise<void> {
    return this.#runtime.use((engine, { endTurn }) => endTurn(engine, this.#caller, turnId, ending));
  }

  /** Counts usage that came to light outside `turn`. */
  spend(usage: Usage): Promise<void> {
    return this.#runtime.use(({ parts, texts }, { readUsage }) =>
      parts.sessions.write(this.#caller, (session) => texts.charge(session, [readUsage({ usage }) ?? {}])),
    );
  }

  /** Puts a tool call through the gate, and runs it if it may run. `args` is an object, or the JSON text of one. */
  call<Name extends keyof T & string>(
    name: Name,
    args: unknown,
    options?: CallOptions,
  ): Promise<Outcome<ResultOf<T[Name]>>>;
  call(name: string, args: unknown, options?: CallOptions): Promise<Outcome>;
  call(name: string, args: unknown, options: CallOptions = {}): Promise<Outcome> {
    return this.#runtime.use(({ calls }) => {
      assertKnownKeys("`chat.call`", options, ["callId", "run"]);
      assertIdentifier("callId", options.callId, { optional: true });
      return calls.call(this.#caller, { name, args, callId: options.callId }, options.run);
    });
  }

  /** Like `call`, for a tool that runs elsewhere: a claim is leave to run it once, and must be followed by `report`. */
  claim(
    name: string,
    args: unknown,
    { callId, waitMs = 10_000, adoptable = false }: ClaimOptions = {},
  ): Promise<Claim | Outcome> {
    return this.#runtime.use(({ calls }) => {
      assertIdentifier("callId", callId, { optional: true });
      return calls.claim(this.#caller, { name, args, callId }, waitMs, adoptable);
    });
  }

  /** Says how a claimed call ended. One that is not reported within the tool's `timeoutMs` becomes `unknown`. */
  report(callId: string, report: Report): Promise<Outcome> {
    return this.#runtime.use(({ calls }) => {
      assertIdentifier("callId", callId);
      return calls.report(this.#caller, callId, report);
    });
  }

  /** What the gate would do with a call, for replays. Nothing runs; `record` stands in for `load`. */
  assess(name: string, args: unknown, { record }: { record?: unknown } = {}): Promise<Assessment> {
    return this.#runtime.use(({ parts }, { assess }) => assess(parts, this.#caller, { name, args }, record));
  }

  /** Tells provenance of a recorded call's result, or that a person approved it. */
  observe(name: string, args: unknown, recorded: Recorded): Promise<void> {
    return this.#runtime.use(({ parts }, { observe }) => observe(parts, this.#caller, { name, args }, recorded));
  }

  /** Counts a failure, such as not understanding the user. Gives the handover if that was one too many. */
  failed(reason: string): Promise<Handover | undefined> {
    return this.#runtime.use(({ parts }) =>
      parts.sessions.write(this.#caller, (session) => parts.handovers.failed(session, String(reason))),
    );
  }

  /** Ends a run of failures. A tool call that succeeds does so too. */
  succeeded(): Promise<void> {
    return this.#runtime.use(({ parts }) =>
      parts.sessions.write(this.#caller, (session) => parts.handovers.succeeded(session)),
    );
  }

  /** Hands the conversation to a person, and pauses it until they decide the ticket. */
  escalate(reason: string): Promise<Handover> {
    return this.#runtime.use(({ parts }) =>
      parts.sessions.write(this.#caller, (session) =>
        parts.handovers.escalate(session, [{ source: "application", reason: String(reason) }]),
      ),
    );
  }

  /**
   * The conversation as a model may see it: masked, and without what was refused. `exchanges` keeps only the
   * user's latest messages and what followed them.
   */
  history({ exchanges = Infinity }: { exchanges?: number } = {}): Promise<Message[]> {
    return this.#runtime.use(async ({ parts }) =>
      structuredClone((await parts.sessions.read(this.#caller)).memory.latest(exchanges)),
    );
  }

  /** The tools to offer the model in this conversation. */
  tools(): Promise<ModelTool[]> {
    return this.#runtime.use(async ({ parts }, { notAllowed }) => {
      const { row } = await parts.sessions.read(this.#caller);
      const { role } = this.#caller;
      return [...parts.tools.values()]
        .filter((tool) => !notAllowed(tool, { tool: tool.facts.name, role }, row))
        .map(describeTool);
    });
  }
}
