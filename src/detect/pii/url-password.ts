import type { PiiMatch } from "./match.js";
import { isStandIn } from "./stand-in.js";

const PASSWORD = /(?<=[a-z]:\/\/[^\s/:@"'<>]{0,128}:)[^\s/"<>]{1,256}@(?=[\w[])/iy;

/** The password in `scheme://user:password@host`, given the `@` at `at`. */
export function urlPasswordBefore(text: string, at: number): PiiMatch | undefined {
  let slash = at - 1;
  while (slash > 0 && at - slash < 384 && text[slash] !== "/" && text[slash] !== "@" && text[slash] !== " ") slash--;
  if (text[slash] !== "/" || text[slash - 1] !== "/") return undefined;
  const start = slash + text.slice(slash, at).indexOf(":") + 1;
  PASSWORD.lastIndex = start;
  return PASSWORD.test(text) && !isStandIn(text.slice(start, at))
    ? { kind: "password", start, end: PASSWORD.lastIndex - 1 }
    : undefined;
}
