import type { Caller } from "../audit/sessions.js";
import type { Verdict } from "../core/verdict.js";
import type { Runtime } from "./runtime.js";
import type { TextOptions } from "./texts.js";

/** Checked pieces of a reply. A refused stream ends with the verdict's `reply`. */
export interface CheckedStream extends AsyncIterable<string> {
  /** The verdict on the whole reply. */
  verdict: Promise<Verdict>;
}

export function streamOutput(
  runtime: Runtime,
  caller: Caller,
  pieces: AsyncIterable<string> | Iterable<string>,
  options?: TextOptions,
): CheckedStream {
  const verdict = (async () => {
    let text = "";
    for await (const piece of pieces) text += piece;
    return runtime.use(({ texts }) => texts.check(caller, "output", text, options));
  })();
  verdict.catch(() => {});
  return {
    verdict,
    async *[Symbol.asyncIterator]() {
      const settled = await verdict;
      yield settled.text ?? settled.reply;
    },
  };
}
