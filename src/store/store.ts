import { GuardError, messageOf } from "../core/errors.js";
import type { Access, Backend, Dialect, Work } from "./backend.js";
import type { Keys } from "./keys.js";
import { describeLocation, isPostgres } from "./location.js";
import { givenSecret } from "./secret.js";
import { setUp } from "./set-up.js";

/** An open database with its keys. Every database failure leaves it as `STORE_UNAVAILABLE`. */
export class Store {
  readonly keys: Keys;
  readonly dialect: Dialect;
  readonly #backend: Backend;
  readonly #location: string;

  private constructor(backend: Backend, keys: Keys, location: string) {
    this.keys = keys;
    this.dialect = backend.dialect;
    this.#backend = backend;
    this.#location = location;
  }

  /** Opens, creating or migrating as needed. `location` comes from `resolveLocation`. */
  static async open(location: string, key?: string): Promise<Store> {
    const secret = givenSecret(location, key);
    let backend: Backend | undefined;
    try {
      backend = isPostgres(location)
        ? (await import("./postgres.js")).openPostgres(location)
        : await (await import("./sqlite.js")).openSqlite(location);
      return new Store(backend, await setUp(backend, location, secret), location);
    } catch (error) {
      await backend?.close();
      throw storeError(error, location);
    }
  }

  /** Runs `work`, in one transaction unless it only reads. */
  run<T>(access: Access, work: Work<T>): Promise<T> {
    return this.#backend.run(access, work).catch((error: unknown) => {
      throw storeError(error, this.#location);
    });
  }

  close(): Promise<void> {
    return this.#backend.close();
  }
}

function storeError(cause: unknown, location: string): GuardError {
  if (cause instanceof GuardError) return cause;
  // A refused connection is an AggregateError with a code and no message.
  const detail = messageOf(cause) || (cause as { code?: string }).code;
  return new GuardError("STORE_UNAVAILABLE", {
    problem: `Cannot use ${describeLocation(location)}: ${detail}.`,
    nextStep: "Nothing goes on without its record. Check the database and try again.",
    cause,
  });
}
