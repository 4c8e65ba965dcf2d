/** Background work that repeats, never overlaps itself, and keeps no process alive. */
export class Chore {
  readonly #work: () => Promise<unknown>;
  readonly #onError: (error: unknown) => void;
  readonly #timer: NodeJS.Timeout;
  #latest: Promise<void> = Promise.resolve();
  #queued = false;
  #stopped = false;

  constructor(work: () => Promise<unknown>, everyMs: number, onError: (error: unknown) => void) {
    this.#work = work;
    this.#onError = onError;
    this.#timer = setInterval(() => this.run(), everyMs).unref();
  }

  /** Resolves when a run that began after this call has ended. */
  run(): Promise<void> {
    if (this.#queued) return this.#latest;
    this.#queued = true;
    this.#latest = this.#latest
      .then(async () => {
        this.#queued = false;
        if (!this.#stopped) await this.#work();
      })
      .catch(this.#onError);
    return this.#latest;
  }

  stop(): Promise<void> {
    this.#stopped = true;
    clearInterval(this.#timer);
    return this.#latest;
  }
}
