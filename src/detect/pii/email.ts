import { endAt, execAt, type PiiMatch } from "./match.js";

// Letters of scripts that put spaces between words. In the others an address starts where the script changes.
const LETTER = "a-z\\d\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u052f\\u0900-\\u0963\\u1e00-\\u1eff";
const LONGEST_LOCAL_PART = 128;
const LOCAL_PART = new RegExp(`(?<=([${LETTER}._%+'-]{0,${LONGEST_LOCAL_PART}}))`, "iy");
const DOMAIN = new RegExp(
  `(?:[${LETTER}_-]{1,63}\\.){1,10}(?:xn--[a-z\\d-]{2,59}|[a-z]{2,24}|[\\u0430-\\u044f\\u0900-\\u0963]{2,8})`,
  "iy",
);
// Image names such as logo@2x.png.
const SCALED_IMAGE = /\d(?:\.\d)?x\.(?:png|jpe?g|gif|webp|svg|avif)\b/iy;
const REPOSITORY_PATH = /[:/][\w~]/y;
const OTHER_SCRIPT_NAME = /[\u0620-\u064a\u3041-\u9fff\uac00-\ud7a3]+$/;
// A missing space, as in "asha@example.org.Thanks".
const NEXT_SENTENCE = /(?<=\.[a-z]{2,6})\.[A-Z][a-z]+$/;

/** Where the name before the `@` at `at` starts; `at` itself if there is none. */
export function localPartStart(text: string, at: number): number {
  let start = at - (execAt(LOCAL_PART, text, at)?.[1]?.length ?? 0);
  // The letter of an escape such as \n in JSON is not part of the name.
  if (text[start - 1] === "\\" && /[nrt]/.test(text[start] as string) && at - start > 1) start++;
  while (start < at && ".'%+-".includes(text[start] as string)) start++;
  return start;
}

/** The email address around the `@` at `at`. */
export function emailAround(text: string, at: number): PiiMatch | undefined {
  const end = endAt(DOMAIN, text, at + 1);
  if (end < 0 || endAt(SCALED_IMAGE, text, at + 1) >= 0) return undefined;
  let start = localPartStart(text, at);
  if (start === at) start -= OTHER_SCRIPT_NAME.exec(text.slice(Math.max(0, at - 8), at))?.[0].length ?? 0;
  // The address of a repository.
  if (text.slice(start, at) === "git" && endAt(REPOSITORY_PATH, text, end) >= 0) return undefined;
  const runOn = NEXT_SENTENCE.exec(text.slice(at, end))?.[0].length ?? 0;
  return start < at ? { kind: "email", start, end: end - runOn } : undefined;
}
