import { setImmediate } from "node:timers/promises";
import type { Caller } from "../audit/sessions.js";
import type { Verdict } from "../core/verdict.js";
import type { Runtime } from "./runtime.js";
import type { StreamCheck } from "./stream-check.js";
import { PieceSource, type Pieces } from "./stream-source.js";
import type { TextOptions } from "./texts.js";

/** Checked pieces of a reply. A refused stream ends with the verdict's `reply`. */
export interface CheckedStream extends AsyncIterable<string> {
  /**
   * The verdict on the whole reply, whether or not the pieces are read. If the reader leaves early, it is the verdict
   * on the sentences checked until then. If the source throws, it rejects with that error.
   */
  verdict: Promise<Verdict>;
}

/** Starts reading at once, so that `verdict` never waits for a reader. */
export function streamOutput(runtime: Runtime, caller: Caller, pieces: Pieces, options?: TextOptions): CheckedStream {
  const source = new PieceSource(pieces);
  const cancel = (): void => source.cancel();
  let unread = "";
  let ended = false;
  let wake = (): void => {};
  const send = (text: string): void => {
    unread += text;
    wake();
  };

  options?.signal?.addEventListener("abort", cancel);
  const verdict = (async () => {
    try {
      const check = await runtime.use(async (engine) => {
        const prepared = await engine.texts.prepare(caller, "output", options);
        const { StreamCheck } = await import("./stream-check.js");
        return new StreamCheck(engine, caller, prepared);
      });
      const reading = await read(source, check, send, options?.signal);
      const { verdict, last } = await runtime.use(() => check.finish(reading.complete));
      if ("error" in reading) throw reading.error;
      send(last);
      return verdict;
    } catch (error) {
      cancel();
      throw error;
    } finally {
      options?.signal?.removeEventListener("abort", cancel);
      ended = true;
      wake();
    }
  })();
  // The reader hears of a failure too, so nobody has to await this.
  const settled = verdict.catch(() => {});

  const iterator: AsyncIterator<string> = {
    async next() {
      while (unread === "" && !ended) {
        const earlier = wake;
        await new Promise<void>((resolve) => {
          wake = () => {
            wake = () => {};
            earlier();
            resolve();
          };
        });
      }
      const value = unread;
      unread = "";
      if (value !== "") return { done: false, value };
      await verdict;
      return { done: true, value: undefined };
    },
    async return() {
      if (!ended) cancel();
      await settled;
      return { done: true, value: undefined };
    },
  };
  return { verdict, [Symbol.asyncIterator]: () => iterator };
}

async function read(
  source: PieceSource,
  check: StreamCheck,
  send: (text: string) => void,
  signal: AbortSignal | undefined,
): Promise<{ complete: boolean; error?: unknown }> {
  try {
    signal?.throwIfAborted();
    for (let piece = await source.next(); piece !== undefined; piece = await source.next()) {
      const ready = check.push(piece);
      if (ready !== "") {
        send(await ready);
        // The reader gets each sentence before more is read, and a source that never waits cannot starve the process.
        await setImmediate();
      }
      if (check.stopped) source.cancel();
    }
    signal?.throwIfAborted();
    return { complete: !source.cancelled };
  } catch (error) {
    source.cancel();
    return { complete: false, error };
  }
}
