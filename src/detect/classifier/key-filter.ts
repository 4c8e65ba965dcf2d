/** A Bloom filter over the low 24 bits of keys. It spares a look-up in a table too large for the processor's cache. */
export class KeyFilter {
  readonly #words: Int32Array;
  readonly #shift: number;

  /** Holds `2 ** sizeBits` words, each good for about four keys. */
  constructor(sizeBits: number) {
    this.#words = new Int32Array(1 << sizeBits);
    this.#shift = 32 - sizeBits;
  }

  add(key: number): void {
    const hash = mix(key);
    const word = hash >>> this.#shift;
    this.#words[word] = (this.#words[word] as number) | (1 << (hash >> 8)) | (1 << (hash >> 13));
  }

  /** 0 if the key was never added, and 1 if it may have been. */
  mayHave(key: number): number {
    const hash = mix(key);
    const word = this.#words[hash >>> this.#shift] as number;
    return (word >> (hash >> 8)) & (word >> (hash >> 13)) & 1;
  }
}

function mix(key: number): number {
  return Math.imul(key & 0xffffff, 0x9e3779b1);
}
