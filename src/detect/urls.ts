import { createRequire } from "node:module";
import type { Span } from "../core/edits.js";

/** A URL in text. It may lack a scheme, and may be too broken for `parseUrl`. */
export interface FoundUrl extends Span {
  text: string;
  /** A bare name such as `notes.md` or `user.name`: its ending is a real domain, but it is more likely not a host. */
  doubtful: boolean;
}

// No `u` flag and no nested repetition: a run of one character class is matched without a backtracking stack.
const NAME = "\\w.\\u00c0-\\u052f-";
const START = new RegExp(
  `(?:https?|ftps?|wss?):[/\\\\]{1,9}|://|(?<![${NAME}])[${NAME}]*?\\.[a-z\\d\\u00c0-\\u052f][${NAME}]*`,
  "gi",
);
const MAYBE_URL = /\.[a-z\u00c0-\u052f]{2}|:[/\\]|\d\.\d+\.\d+\.\d/i;
const END = /[\s<>"`\u3000-\u3002\uff0c\u2018-\u201d]|\]\((?=https?:|www\.|\/\/)|$/gi;
const TAIL = /(?::\d{1,5})?(?:\/\S|[?#](?:\w|\[[A-Z]|[%=&]))|:\d{2,5}\b/y;
const SCHEME = /^(?:[a-z][a-z\d+.-]{0,30}:\/\/|(?:https?|ftp|wss?):)/i;
const IPV4 = /^\d{1,3}(?:\.\d{1,3}){3}$/;
const CLOSERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };

const RESERVED_ENDINGS = ["example", "test", "invalid", "localhost", "local", "internal", "onion"];
const PLAIN_ENDINGS = new Set(["com", "net", "org", "edu", "gov", "io", "co", "ai", "biz", "xyz", "example", "onion"]);
/** Top-level domains that name a file far more often than a host. */
const FILE_ENDINGS = new Set(["md", "py", "sh", "rs", "pl", "pm", "ps", "so", "tf", "zip", "mov", "java", "pub", "mk"]);

let endings: Set<string> | undefined;

function isTopLevelDomain(label: string): boolean {
  endings ??= new Set([...(createRequire(import.meta.url)("tlds") as string[]), ...RESERVED_ENDINGS]);
  return endings.has(label.toLowerCase()) || label.startsWith("xn--");
}

/** Finds URLs, with or without a scheme, in linear time. The domain of a mail address is not one. */
export function findUrls(text: string): FoundUrl[] {
  const found: FoundUrl[] = [];
  if (!MAYBE_URL.test(text)) return found;
  START.lastIndex = 0;
  for (let match = START.exec(text); match; match = START.exec(text)) {
    const url = match[0].includes(":") ? withScheme(text, match) : withoutScheme(text, match);
    if (!url) continue;
    found.push(url);
    START.lastIndex = Math.max(START.lastIndex, url.end);
  }
  return found;
}

function withScheme(text: string, { index, 0: opening }: RegExpExecArray): FoundUrl | undefined {
  const before = opening === "://" ? /[a-z][a-z\d]{0,19}$/i.exec(text.slice(Math.max(0, index - 20), index))?.[0] : "";
  const start = index - (before?.length ?? 0);
  const end = endOf(text, index + opening.length);
  return end > index + opening.length ? { start, end, text: text.slice(start, end), doubtful: false } : undefined;
}

function withoutScheme(text: string, { index, 0: run }: RegExpExecArray): FoundUrl | undefined {
  if (text[index + run.length] === "@") return undefined;
  // An ellipsis or emphasis marks may run into the name.
  const lead = /^[._-]*/.exec(run)?.[0].length ?? 0;
  const trimmed = withoutTrailing(run.slice(lead), "._-");
  const cut = trimmed.lastIndexOf("..");
  const start = index + lead + (cut < 0 ? 0 : cut + 2);
  const name = hostIn(text.slice(start, index + lead + trimmed.length));
  if (name === undefined) return undefined;

  let end = start + name.length;
  TAIL.lastIndex = text[end] === "." ? end + 1 : end;
  if (TAIL.test(text)) end = endOf(text, end);
  const hasTail = end > start + name.length;
  const certain = /^www\./i.test(name) || text.startsWith("//", start - 2);
  const previous = text[start - 1];
  if (previous === "@" && !hasTail) return undefined;
  const inPath = (previous === "/" || previous === "\\") && !certain;
  const ending = name.slice(name.lastIndexOf(".") + 1).toLowerCase();
  if (!certain && !hasTail && (inPath || FILE_ENDINGS.has(ending))) return undefined;
  const doubtful = inPath || !(certain || hasTail || PLAIN_ENDINGS.has(ending));
  return { start, end, text: text.slice(start, end), doubtful };
}

/** The host that `name` begins with. In `example.com.They`, the next sentence lacks its space. */
function hostIn(name: string): string | undefined {
  if (IPV4.test(name)) return name;
  const last = name.lastIndexOf(".");
  if (last <= 0) return undefined;
  const ending = name.slice(last + 1);
  if (isTopLevelDomain(ending)) return name;
  const shorter = name.slice(0, last);
  const dot = shorter.lastIndexOf(".");
  if (dot > 0 && /^[A-Z][a-z]*$/.test(ending) && isTopLevelDomain(shorter.slice(dot + 1))) return shorter;
  return dot > 0 && /^www\./i.test(name) ? name : undefined;
}

function withoutTrailing(text: string, characters: string): string {
  let end = text.length;
  while (end > 0 && characters.includes(text[end - 1] as string)) end--;
  return text.slice(0, end);
}

/** Where a URL stops: before white space, less the punctuation and closing brackets of the sentence around it. */
function endOf(text: string, from: number): number {
  END.lastIndex = from;
  let end = END.exec(text)?.index ?? text.length;
  const unopened: Record<string, number> = {};
  for (; end > from; end--) {
    const last = text[end - 1] as string;
    const opener = CLOSERS[last];
    if (opener) {
      const surplus = unopened[last] ?? count(text, last, from, end) - count(text, opener, from, end);
      if (surplus <= 0) break;
      unopened[last] = surplus - 1;
    } else if (!".,;:!?'*_~".includes(last)) break;
  }
  return end;
}

function count(text: string, character: string, from: number, to: number): number {
  let total = 0;
  for (let index = from; index < to; index++) if (text[index] === character) total++;
  return total;
}

/** Reads a URL as a browser would, taking a missing scheme to be https. */
export function parseUrl(text: string): URL | undefined {
  const whole = SCHEME.test(text) ? text : `https://${text}`;
  // No real host is this long, and converting one to ASCII takes quadratic time.
  if (whole.length > 600 && /^[^:]*:[/\\\t\n\r]*[^/\\?#]{600}/.test(whole)) return undefined;
  return URL.parse(whole) ?? undefined;
}

/** The host and port, without `www.` or a final dot. */
export function siteOf(url: URL): string {
  const host = url.hostname.toLowerCase().replace(/^www\.(?=.*\..)|\.$/g, "");
  return url.port ? `${host}:${url.port}` : host;
}
