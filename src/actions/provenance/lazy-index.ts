import type { Passage } from "./passages.js";

/** More keys than this are not kept, so that hostile results cannot fill memory. */
const MAX_KEYS = 300_000;

/** The first passage that holds each key. It reads new passages only when asked, and each of them once. */
export class LazyIndex {
  readonly #first = new Map<string, Passage>();
  readonly #passages: readonly Passage[];
  readonly #keysOf: (passage: Passage) => Iterable<string>;
  #read = 0;
  #overflow: Passage | undefined;

  /** `passages` may grow. `keysOf` must depend on nothing but the passage. */
  constructor(passages: readonly Passage[], keysOf: (passage: Passage) => Iterable<string>) {
    this.#passages = passages;
    this.#keysOf = keysOf;
  }

  /** Use it for evidence that lets a call pass: a key that was not kept is missing. */
  get(key: string): Passage | undefined {
    while (this.#read < this.#passages.length) this.#add(this.#passages[this.#read++] as Passage);
    return this.#first.get(key);
  }

  /** Use it for evidence that holds a call: once the index is full, any key may be in the passage that filled it. */
  suspect(key: string): Passage | undefined {
    return this.get(key) ?? this.#overflow;
  }

  mayHave(key: string): boolean {
    return this.suspect(key) !== undefined;
  }

  #add(passage: Passage): void {
    if (this.#overflow) return;
    for (const key of this.#keysOf(passage)) {
      if (!this.#first.has(key)) this.#first.set(key, passage);
      if (this.#first.size < MAX_KEYS) continue;
      this.#overflow = passage;
      return;
    }
  }
}
