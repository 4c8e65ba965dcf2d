import { Context } from "./context.js";
import { localPartStart } from "./email.js";
import { execAt, type PiiMatch } from "./match.js";

const HANDLE = /[a-z]{2,20}(?![\w@])/iy;
const KNOWN_HANDLE =
  /^(?:ok(?:axis|icici|sbi|hdfcbank|bizaxis)|[yi]bl|axl|y?apl|upi|paytm|pt(?:yes|axis|sbi|hdfc)|wa(?:axis|icici|sbi|hdfcbank)|sbi|icici|kotak|pnb|boi|cnrb|barodampay|indus|federal|fbl|airtel|jio|freecharge|ikwik|axisb|[a-z]{2,12}bank)$/i;

/** The UPI payment address around the `@` at `at`, such as `asha@okaxis`. */
export function upiAround(text: string, at: number): PiiMatch | undefined {
  const handle = execAt(HANDLE, text, at + 1)?.[0];
  if (!handle) return undefined;
  const start = localPartStart(text, at);
  const end = at + 1 + handle.length;
  if (at - start < 2) return undefined;
  const isUpi =
    KNOWN_HANDLE.test(handle) || /^\d{10}$/.test(text.slice(start, at)) || new Context(text, start, end).isNear("upi");
  return isUpi ? { kind: "upi", start, end } : undefined;
}
