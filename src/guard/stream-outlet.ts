type Next = IteratorResult<string, undefined>;

const DONE: Next = { done: true, value: undefined };

/** Keeps checked text until it is read. The writer never waits for the reader. */
export class Outlet {
  #unread = "";
  #outcome: Promise<unknown> | undefined;
  readonly #readers: ((next: Next | Promise<Next>) => void)[] = [];

  send(text: string): void {
    if (text === "") return;
    const reader = this.#readers.shift();
    if (reader) reader({ done: false, value: text });
    else this.#unread += text;
  }

  /** If `outcome` rejects, the reader gets its error after the text. */
  end(outcome: Promise<unknown>): void {
    this.#outcome = outcome;
    for (const reader of this.#readers.splice(0)) reader(this.next());
  }

  next(): Promise<Next> {
    const value = this.#unread;
    this.#unread = "";
    if (value !== "") return Promise.resolve({ done: false, value });
    return this.#outcome?.then(() => DONE) ?? new Promise((resolve) => this.#readers.push(resolve));
  }
}
