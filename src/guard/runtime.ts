import { GuardError, invalidOption } from "../core/errors.js";
import type { TicketHandler } from "../review/outbox.js";
import { storeExists } from "../store/location.js";
import type { Engine } from "./engine.js";
import type { Settings } from "./options.js";
import type * as Stateful from "./stateful.js";

const TICK_MS = 500;

interface Opened {
  engine: Engine;
  stateful: typeof Stateful;
}

/** A guard's lifetime: it opens the store on first use, keeps the background timer, and closes after its work. */
export class Runtime {
  readonly settings: Settings;
  /** Callers whose latest input threw before it had a verdict, which the store does not know yet. */
  readonly unrecordedInputs = new Set<string>();
  /** Each cuts an open stream short, and resolves once what it sent is recorded. */
  readonly streams = new Set<() => Promise<void>>();
  readonly #handlers = new Map<string, TicketHandler>();
  readonly #inFlight = new Set<Promise<unknown>>();
  #opening: Promise<Opened> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closing: Promise<void> | undefined;
  #closed = false;

  constructor(settings: Settings) {
    this.settings = settings;
    // Calls approved while this application was down must not wait for its next request.
    if ([...settings.tools.values()].some(({ definition }) => definition.run)) this.#startTimer();
  }

  /** Runs work that needs the store. Calls start in the order in which they were made. */
  use<T>(work: (engine: Engine, stateful: typeof Stateful) => T | Promise<T>, ifUnopened?: () => void): Promise<T> {
    if (this.#closed) return Promise.reject(guardClosed());
    const running = this.#open().then(
      ({ engine, stateful }) => work(engine, stateful),
      (error: unknown) => {
        ifUnopened?.();
        throw error;
      },
    );
    this.#inFlight.add(running);
    return running.finally(() => this.#inFlight.delete(running));
  }

  subscribe(name: string, handler: TicketHandler): () => void {
    if (typeof handler !== "function")
      throw invalidOption("A ticket handler must be a function.", "Pass `(event) => { … }`.");
    if (this.#handlers.has(name)) {
      throw invalidOption(
        `There is already a subscriber named \`${name}\`.`,
        "Give each further one a name of its own.",
      );
    }
    this.#handlers.set(name, handler);
    this.use(({ worker }) => worker.deliver()).catch(this.settings.onError);
    return () => void this.#handlers.delete(name);
  }

  close(): Promise<void> {
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  async #shutDown(): Promise<void> {
    clearInterval(this.#timer);
    await this.#settle();
    const opened = await this.#opening?.catch(() => undefined);
    // Handlers may still use the guard while the last events reach them.
    await opened?.engine.worker.drain();
    await Promise.all([...this.streams].map((cut) => cut()));
    this.#closed = true;
    await this.#settle();
    await opened?.engine.worker.idle();
    await opened?.engine.store.close();
  }

  async #settle(): Promise<void> {
    await Promise.allSettled(this.#inFlight);
  }

  #open(): Promise<Opened> {
    this.#opening ??= import("./stateful.js")
      .then(async (stateful) => {
        const store = await stateful.Store.open(this.settings.location, this.settings.key);
        const engine: Engine = new stateful.Engine(
          store,
          this.settings,
          this.#handlers,
          this.unrecordedInputs,
          () => this.#closed || engine.worker.deliver(),
        );
        return { engine, stateful };
      })
      .catch((error: unknown) => {
        // The next call tries again: the database may be back.
        this.#opening = undefined;
        throw error;
      });
    this.#startTimer();
    return this.#opening;
  }

  #startTimer(): void {
    if (this.#timer || this.#closing || !this.settings.worker) return;
    const tick = (): void => {
      if (this.#opening || storeExists(this.settings.location))
        this.use(({ worker }) => worker.tick()).catch(this.settings.onError);
    };
    this.#timer = setInterval(tick, TICK_MS).unref();
  }
}

export function guardClosed(): GuardError {
  return new GuardError("GUARD_CLOSED", { problem: "The guard is closed.", nextStep: "Create a new one." });
}
