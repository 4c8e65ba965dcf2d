import { endAt, type PiiMatch } from "./match.js";

const BEGIN = /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/y;
const END = /-----END [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;

/** A PEM or PGP private key that starts at `start`. Without its last line it runs to the end of the text. */
export function privateKeyAt(text: string, start: number): PiiMatch | undefined {
  const body = endAt(BEGIN, text, start);
  if (body < 0) return undefined;
  const end = endAt(END, text, body);
  return { kind: "private-key", start, end: end < 0 ? text.length : end };
}
