import type { Tools } from "../actions/tool.js";
import type { Source } from "../core/check.js";
import type { Message } from "../core/message.js";
import { assertOneOf } from "../core/options.js";
import { STAGES, type Stage, type Verdict } from "../core/verdict.js";
import { AuditLog } from "./audit-log.js";
import { Conversation, type ConversationOptions } from "./conversation.js";
import { type GuardOptions, resolveOptions } from "./options.js";
import { Reviews } from "./reviews.js";
import { Runtime } from "./runtime.js";
import { statelessContext } from "./stateless.js";

/** What a check outside a conversation may be told. All of it is masked before a check sees it. */
export interface CheckContext {
  signal?: AbortSignal;
  system?: string;
  history?: readonly Pick<Message, "role" | "text">[];
  sources?: readonly Source[];
}

/** One policy, applied to any number of conversations. */
export class Guard<T extends Tools = Tools> {
  readonly reviews: Reviews;
  readonly audit: AuditLog;
  readonly #runtime: Runtime;

  constructor(options: GuardOptions<T>) {
    this.#runtime = new Runtime(resolveOptions(options));
    this.reviews = new Reviews(this.#runtime);
    this.audit = new AuditLog(this.#runtime);
  }

  /** The engine behind a guard, for Banister's own doors. */
  static runtimeOf(guard: Guard): Runtime {
    return guard.#runtime;
  }

  /** Checks one text. It is stateless: it opens no store and logs nothing, and its placeholders cannot be restored. */
  async check(stage: Stage, text: string, given?: CheckContext): Promise<Verdict> {
    const { settings } = this.#runtime;
    assertOneOf("The stage", stage ?? null, STAGES);
    const context = given || stage === "output" ? statelessContext(settings, stage, given) : { stage };
    const screening = settings.screens[stage].run(text, context);
    return (screening instanceof Promise ? await screening : screening).verdict;
  }

  conversation(options: ConversationOptions<T>): Conversation<T> {
    return new Conversation(this.#runtime, options);
  }

  /** Does the background work now: runs approved calls, finds dead ones, marks overdue tickets, delivers events. */
  sweep(): Promise<void> {
    return this.#runtime.use(({ worker }) => worker.sweep());
  }

  /** Waits for running calls and due events, then closes the store. */
  close(): Promise<void> {
    return this.#runtime.close();
  }
}

/**
 * Makes a guard. Set-up mistakes throw here; the store opens on first use.
 *
 * @example
 * const guard = createGuard({ tools: { find_order: tool({ effect: "read", run: findOrder }) } });
 * const chat = guard.conversation({ id: "wa-881", user: "customer-17" });
 */
export function createGuard<T extends Tools = Tools>(options: GuardOptions<T> = {}): Guard<T> {
  return new Guard(options);
}
