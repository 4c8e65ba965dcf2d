import { GuardError } from "../core/errors.js";

export type Pieces = AsyncIterable<string> | Iterable<string>;

/** Reads a stream's pieces, and can be cancelled even while the model is silent. */
export class PieceSource {
  cancelled = false;
  readonly #iterator: AsyncIterator<string> | Iterator<string>;
  #wake: ((piece: undefined) => void) | undefined;

  constructor(pieces: Pieces) {
    const { [Symbol.asyncIterator]: later, [Symbol.iterator]: now } = Object(pieces);
    if (!later && !now) throw notText("something that cannot be iterated");
    this.#iterator = (later ?? now).call(pieces);
  }

  /** Undefined at the end, or once cancelled. */
  next(): Promise<string | undefined> {
    return new Promise((resolve, reject) => {
      if (this.cancelled) return resolve(undefined);
      this.#wake = resolve;
      Promise.resolve(this.#iterator.next()).then(({ done, value }) => {
        if (done) resolve(undefined);
        else if (typeof value === "string") resolve(value);
        else reject(notText(`a piece of type ${typeof value}`));
      }, reject);
    });
  }

  cancel(): void {
    if (this.cancelled) return;
    this.cancelled = true;
    this.#wake?.(undefined);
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
