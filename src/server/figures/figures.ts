import type { Runtime } from "../../guard/runtime.js";
import type { Db } from "../../store/backend.js";
import { Chore } from "../chore.js";
import { advanceRollups } from "./rollups.js";

/** How many tickets are open. */
export interface Waiting {
  total: number;
  overdue: number;
  unknown: number;
}

const REFRESH_MS = 2000;

/** Keeps up, in the background, the figures whose cost grows with the store, so that no request pays for them. */
export class Figures {
  readonly #runtime: Runtime;
  readonly #counting: Chore;
  readonly #rolling: Chore;
  #waiting: Waiting | undefined;

  constructor(runtime: Runtime, closing: AbortSignal) {
    this.#runtime = runtime;
    const { onError } = runtime.settings;
    this.#counting = new Chore(() => this.#count(), REFRESH_MS, onError);
    const roll = async (): Promise<void> => {
      while (!closing.aborted && (await runtime.use(({ store }) => advanceRollups(store))));
    };
    this.#rolling = new Chore(roll, REFRESH_MS, onError);
  }

  async waiting(): Promise<Waiting> {
    return this.#waiting ?? this.#count();
  }

  /** Brings the figures up to date now. It never rejects. */
  async refresh(): Promise<void> {
    await Promise.all([this.#counting.run(), this.#rolling.run()]);
  }

  async stop(): Promise<void> {
    await Promise.all([this.#counting.stop(), this.#rolling.stop()]);
  }

  async #count(): Promise<Waiting> {
    this.#waiting = await this.#runtime.use(({ store }) => store.run("read", countWaiting));
    return this.#waiting;
  }
}

async function countWaiting(db: Db): Promise<Waiting> {
  const open = db
    .selectFrom("banister_tickets")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where("status", "=", "open");
  const count = async (query: typeof open): Promise<number> => (await query.executeTakeFirstOrThrow()).count;
  return {
    total: await count(open),
    // Naming both values of the flag lets the index answer alone.
    overdue: await count(open.where("overdue", "in", [0, 1]).where("due_at", "<=", Date.now())),
    unknown: await count(open.where("kind", "=", "unknown")),
  };
}
