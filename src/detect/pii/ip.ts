import { endAt, type PiiMatch } from "./match.js";
import type { WrittenNumber } from "./number.js";

const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|[01]?\d?\d)(?:\.(?!$)|$)){4}$/;
// Loopback, netmasks and whole networks identify nobody.
const NOBODY = /^127\.0\.0\.1$|^255\.255\.|\.0\.0\.0$/;
const HEX_GROUPS_BEFORE = /(?<!\w)(?:::)?(?:[a-f]{1,4}::?){0,7}$/i;
const IPV6_CHARACTERS = /[\da-f]{0,4}(?::[\da-f]{0,4}){2,8}(?:(?:\.\d{1,3}){3})?(?!\w)/iy;

/** An IPv4 address, unless the text calls it a version. */
export function isIpv4(number: WrittenNumber): boolean {
  if (!IPV4.test(number.written) || NOBODY.test(number.written)) return false;
  const { context } = number;
  if (context.label === "version" && !number.written.startsWith("192.168.")) return false;
  // Four small numbers are more often a version or a section than an address.
  return context.isNear("ip") || number.digits.length > 5 || (number.digits.length > 4 && !context.isNear("version"));
}

/** The IPv6 address whose first group with a digit starts at `group`. It cannot start before `floor`. */
export function ipv6Around(text: string, group: number, floor: number): PiiMatch | undefined {
  const earlier =
    text[group - 1] === ":" ? HEX_GROUPS_BEFORE.exec(text.slice(Math.max(floor, group - 40), group)) : null;
  const start = group - (earlier?.[0].length ?? 0);
  let end = endAt(IPV6_CHARACTERS, text, start);
  if (end < 0) return undefined;
  if (text[end - 1] === ":" && text[end - 2] !== ":") end--;
  const address = text.slice(start, end);
  // Slices such as `a[1::2]` and fingerprints such as `1a:2b:…` have no long group.
  if (!/\w{4}/.test(address)) return undefined;
  const halves = address.split("::").length;
  const groups = address.split(/:+/).filter(Boolean);
  const count = groups.length + (address.includes(".") ? 1 : 0);
  return count >= 2 && (halves === 2 ? count < 8 : halves === 1 && count === 8)
    ? { kind: "ip", start, end }
    : undefined;
}
