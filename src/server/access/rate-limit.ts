/** A token bucket for each key. Only working keys reach it, so it cannot be made to grow. */
export class RateLimit {
  readonly #perSecond: number;
  readonly #buckets = new Map<string, { left: number; at: number }>();

  constructor(perSecond: number) {
    this.#perSecond = perSecond;
  }

  /** Counts one request, and says whether it may go on. A key may save up one second's allowance. */
  admit(key: string): boolean {
    const now = performance.now();
    const capacity = Math.max(1, this.#perSecond);
    let bucket = this.#buckets.get(key);
    if (!bucket) {
      bucket = { left: capacity, at: now };
      this.#buckets.set(key, bucket);
    }
    bucket.left = Math.min(capacity, bucket.left + ((now - bucket.at) / 1000) * this.#perSecond);
    bucket.at = now;
    if (bucket.left < 1) return false;
    bucket.left -= 1;
    return true;
  }
}
