import type { Caller } from "../audit/sessions.js";
import { GuardError } from "../core/errors.js";
import type { Verdict } from "../core/verdict.js";
import { guardClosed, type Runtime } from "./runtime.js";
import type { StreamCheck } from "./stream-check.js";
import { Outlet } from "./stream-outlet.js";
import type { TextOptions } from "./texts.js";

/** Checked pieces of a reply. A refused stream ends with the verdict's `reply`. */
export interface CheckedStream extends AsyncIterable<string> {
  /**
   * The verdict on the whole reply, whether or not the pieces are read. If the reader leaves early, it is the verdict
   * on the sentences checked until then. If the source throws, it rejects with that error.
   */
  verdict: Promise<Verdict>;
}

type Pieces = AsyncIterable<string> | Iterable<string>;

/** Starts reading at once, so that `verdict` never waits for a reader. */
export function streamOutput(runtime: Runtime, caller: Caller, pieces: Pieces, options?: TextOptions): CheckedStream {
  const outlet = new Outlet();
  const source = new Source(pieces);
  const cancel = (): void => source.cancel();
  const signal = options?.signal;
  let closing = false;

  async function run(): Promise<Verdict> {
    signal?.throwIfAborted();
    const check = await runtime.use(async (engine) => {
      const prepared = await engine.texts.prepare(caller, "output", options);
      const { StreamCheck } = await import("./stream-check.js");
      return new StreamCheck(engine, caller, prepared);
    });
    const reading = source.feed(check, outlet);
    // What was sent is recorded even if the source failed.
    const complete = await reading.catch(() => false);
    const { verdict, last } = await runtime.use(() => check.finish(complete));
    await reading;
    signal?.throwIfAborted();
    if (closing && !complete) throw guardClosed();
    outlet.send(last);
    return verdict;
  }

  function cut(): Promise<void> {
    closing = true;
    cancel();
    return ended;
  }

  signal?.addEventListener("abort", cancel);
  runtime.streams.add(cut);
  const verdict = run();
  const end = (): void => {
    signal?.removeEventListener("abort", cancel);
    runtime.streams.delete(cut);
    cancel();
    outlet.end(verdict);
  };
  // The reader hears of a failure too, so nobody has to await the verdict.
  const ended = verdict.then(end, end);
  const iterator: AsyncIterator<string> = {
    next: () => outlet.next(),
    async return() {
      cancel();
      await ended;
      return { done: true, value: undefined };
    },
  };
  return { verdict, [Symbol.asyncIterator]: () => iterator };
}

/** A reply's pieces. It can be cancelled even while the model is silent. */
class Source {
  readonly #iterator: AsyncIterator<string> | Iterator<string>;
  #closed = false;
  /** Set while a piece is awaited. A check that is under way is never left behind. */
  #giveUp: ((complete: false) => void) | undefined;

  constructor(pieces: Pieces) {
    const { [Symbol.asyncIterator]: later, [Symbol.iterator]: now } = Object(pieces);
    if (!later && !now) throw notText("something that cannot be iterated");
    this.#iterator = (later ?? now).call(pieces);
  }

  /** Gives whether it was read to its end. */
  feed(check: StreamCheck, outlet: Outlet): Promise<boolean> {
    const read = async (giveUp: (complete: false) => void): Promise<boolean> => {
      while (!this.#closed) {
        this.#giveUp = giveUp;
        const { done, value } = await this.#iterator.next();
        this.#giveUp = undefined;
        if (this.#closed) return false;
        this.#closed = done === true;
        if (done) return true;
        if (typeof value !== "string") throw notText(`a piece of type ${typeof value}`);
        const ready = check.push(value);
        // The wait lets the reader have the sentence before more is read.
        if (ready !== "") await outlet.send(typeof ready === "string" ? ready : await ready);
        if (check.stopped) this.cancel();
      }
      return false;
    };
    return new Promise((resolve, reject) => read(resolve).then(resolve, reject));
  }

  cancel(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#giveUp?.(false);
    // Not awaited: a generator that is waiting for the network closes only once that answers.
    (async () => this.#iterator.return?.())().catch(() => {});
  }
}

function notText(what: string): GuardError {
  return new GuardError("INVALID_INPUT", {
    problem: `\`chat.stream\` takes strings, but got ${what}.`,
    nextStep: "Pass the reply's text pieces, such as `result.textStream`.",
  });
}
