import { endAt, type PiiMatch } from "./match.js";
import type { WrittenNumber } from "./number.js";

const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|[01]?\d?\d)(?:\.(?!$)|$)){4}$/;
// Loopback, "any" and netmasks identify nobody.
const NOBODY = /^(?:127\.0\.0\.1$|0\.0\.0\.0$|255\.)/;
const IPV6_CHARACTERS = /[\da-f]{0,4}(?::[\da-f]{0,4}){2,8}(?:(?:\.\d{1,3}){3})?(?!\w)/iy;

/** An IPv4 address, unless the text calls it a version. */
export function isIpv4(number: WrittenNumber): boolean {
  if (!IPV4.test(number.written) || NOBODY.test(number.written)) return false;
  const { label, near } = number.context;
  if (label === "version") return false;
  // Four small numbers are more often a version or a section than an address.
  return near.includes("ip") || number.digits.length > 5 || (number.digits.length > 4 && !near.includes("version"));
}

/** An IPv6 address that starts at `start`. */
export function ipv6At(text: string, start: number): PiiMatch | undefined {
  let end = endAt(IPV6_CHARACTERS, text, start);
  if (end < 0) return undefined;
  if (text[end - 1] === ":" && text[end - 2] !== ":") end--;
  const address = text.slice(start, end);
  const halves = address.split("::").length;
  const groups = address.split(/:+/).filter(Boolean);
  const count = groups.length + (address.includes(".") ? 1 : 0);
  // Slices such as `a[1::2]` and fingerprints such as `1a:2b:…` have no long group.
  const plausible = count >= 2 && groups.some((group) => group.length >= 4);
  return plausible && (halves === 2 ? count < 8 : halves === 1 && count === 8) ? { kind: "ip", start, end } : undefined;
}
