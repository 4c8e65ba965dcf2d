/** Runs work one at a time per key, in order of arrival. */
export class KeyedQueue {
  readonly #tails = new Map<string, Promise<void>>();

  /** Resolves when the key is free. Call the result to free it again. */
  async enter(key: string): Promise<() => void> {
    const before = this.#tails.get(key);
    let leave = (): void => {};
    const tail = new Promise<void>((resolve) => {
      leave = resolve;
    });
    this.#tails.set(key, tail);
    await before;
    return () => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
      leave();
    };
  }

  async run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const leave = await this.enter(key);
    try {
      return await work();
    } finally {
      leave();
    }
  }

  /** Resolves when everything queued so far on the key has finished. */
  drained(key: string): Promise<void> | undefined {
    return this.#tails.get(key);
  }
}
