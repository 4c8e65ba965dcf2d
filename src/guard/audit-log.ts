import type { AuditEvent } from "../audit/event.js";
import type { Removed } from "../audit/retention.js";
import type { AuditQuery } from "../audit/search.js";
import type { Verification } from "../audit/verify.js";
import { invalidOption } from "../core/errors.js";
import { assertIdentifier } from "./identifiers.js";
import type { Runtime } from "./runtime.js";

/** The audit log, and the removal of old or personal data. */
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

  /** Removes older entries, and conversations idle since then in which nothing is pending. The log still verifies. */
  prune({ before }: { before: Date }): Promise<Removed> {
    return this.#runtime.use(({ store }, { prune }) => {
      if (!(before instanceof Date && before.getTime() >= 0))
        throw invalidOption("`before` must be a valid date.", "Pass a Date.");
      return prune(store, before.getTime());
    });
  }

  /** Removes a user's conversations, masked values and tickets, and blanks their entries. The log still verifies. */
  erase({ user, by }: { user: string; by: string }): Promise<Removed> {
    return this.#runtime.use(({ store }, { erase }) => {
      assertIdentifier("user", user);
      assertIdentifier("by", by);
      return erase(store, user, by);
    });
  }
}
