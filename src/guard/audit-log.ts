import type { AuditEvent } from "../audit/event.js";
import type { AuditQuery } from "../audit/search.js";
import type { Verification } from "../audit/verify.js";
import type { Runtime } from "./runtime.js";

/** The audit log, for reading. */
export class AuditLog {
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** The matching entries, oldest first. For more than fits in memory, use `export`. */
  async search(query?: AuditQuery): Promise<AuditEvent[]> {
    const events: AuditEvent[] = [];
    for await (const event of this.export(query)) events.push(event);
    return events;
  }

  /** The matching entries, a page at a time. */
  async *export(query?: AuditQuery): AsyncGenerator<AuditEvent> {
    yield* await this.#runtime.use(({ store }, { readEvents }) => readEvents(store, query));
  }

  /** Checks every hash chain from end to end. */
  verify(): Promise<Verification> {
    return this.#runtime.use(({ store }, { verifyLog }) => verifyLog(store));
  }
}
