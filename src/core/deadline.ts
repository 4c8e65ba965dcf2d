import { GuardError } from "./errors.js";

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Taken when Banister is imported, so that an application's tests with fake timers do not stall the store. */
export const nextTurn = setImmediate;

interface Deadline {
  /** Names the work in the error, as in "The rule". */
  what: string;
  timeoutMs: number;
  /** Aborted when the wait ends early, so that the work can stop too. */
  controller?: AbortController;
  /** The caller's own cancellation. */
  signal?: AbortSignal | undefined;
}

/** Waits for `work`, but no longer than the deadline, even if the work ignores its signal. */
export function withDeadline<T>(
  work: T | PromiseLike<T>,
  { what, timeoutMs, controller, signal }: Deadline,
): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
    };
    const stop = (reason: unknown): void => {
      finish();
      reject(reason);
      controller?.abort(reason);
    };
    const cancel = (): void => stop(signal?.reason);
    const expire = (): void =>
      stop(
        new GuardError("TIMEOUT", {
          problem: `${what} took longer than ${timeoutMs} ms.`,
          nextStep: "Raise its `timeoutMs` if it needs longer.",
        }),
      );
    const timer = setTimeout(expire, Math.min(timeoutMs, LONGEST_TIMER_MS));
    Promise.resolve(work).then(resolve, reject).finally(finish);
    if (signal?.aborted) cancel();
    else signal?.addEventListener("abort", cancel);
  });
}

export function isTimeout(error: unknown): boolean {
  return error instanceof GuardError && error.code === "TIMEOUT";
}

export function isPromiseLike(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

/** Continues at once with a plain value, so that local checks never wait for the event loop. */
export function andThen<T, R>(value: T | Promise<T>, next: (value: T) => R | Promise<R>): R | Promise<R> {
  return value instanceof Promise ? value.then(next) : next(value);
}
