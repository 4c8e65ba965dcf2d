import { findQueued } from "../actions/approvals.js";
import type { GateParts } from "../actions/parts.js";
import { recoverAll } from "../actions/recovery.js";
import { APPLICATION, deliver, registerConsumer, type TicketHandler } from "../review/outbox.js";
import { findNewlyOverdue } from "../review/queue.js";

const APPROVED_CALLS_AT_ONCE = 16;

/** The work that no request asks for: approved calls to claim, dead ones to find, overdue tickets, events to deliver. */
export class Worker {
  readonly #parts: GateParts;
  readonly #handlers: ReadonlyMap<string, TicketHandler>;
  readonly #onError: (error: unknown) => void;
  readonly #registered = new Set([APPLICATION]);
  /** One run of each job at a time, so that a slow tool or handler delays nothing else. */
  readonly #jobs = new Map<string, Promise<void>>();

  constructor(parts: GateParts, handlers: ReadonlyMap<string, TicketHandler>, onError: (error: unknown) => void) {
    this.#parts = parts;
    this.#handlers = handlers;
    this.#onError = onError;
  }

  /** Starts whichever jobs are not already running. */
  tick(): void {
    this.#start("recover", () => recoverAll(this.#parts));
    this.#start("overdue", () => this.#markOverdue());
    this.#start("approved", () => this.#claimApproved());
    this.deliver();
  }

  deliver(): void {
    for (const [name, handler] of this.#handlers) {
      this.#start(`deliver ${name}`, async () => {
        const { store } = this.#parts.sessions;
        if (!this.#registered.has(name)) await registerConsumer(store, name);
        this.#registered.add(name);
        await deliver(store, name, handler, this.#onError);
      });
    }
  }

  /** Does everything that is due, and delivers the events that this causes. */
  async sweep(): Promise<void> {
    await this.idle();
    this.tick();
    await this.drain();
  }

  async drain(): Promise<void> {
    await this.idle();
    this.deliver();
    await this.idle();
  }

  async idle(): Promise<void> {
    while (this.#jobs.size > 0) await Promise.all(this.#jobs.values());
  }

  #start(name: string, job: () => Promise<void>): void {
    if (this.#jobs.has(name)) return;
    this.#jobs.set(
      name,
      job()
        .catch(this.#onError)
        .finally(() => this.#jobs.delete(name)),
    );
  }

  async #claimApproved(): Promise<void> {
    for (const { key, work } of await findQueued(this.#parts, APPROVED_CALLS_AT_ONCE)) {
      this.#start(key, async () => {
        await work();
        this.#start("approved", () => this.#claimApproved());
      });
    }
  }

  async #markOverdue(): Promise<void> {
    const { sessions, tickets } = this.#parts;
    for (const { id, conversation } of await findNewlyOverdue(sessions.store)) {
      await sessions.write(conversation, async (session) =>
        tickets.markOverdue(session, await tickets.get(session, id)),
      );
    }
  }
}
