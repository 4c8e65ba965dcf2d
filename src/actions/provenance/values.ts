import { findUrls, parseUrl, siteOf } from "../../detect/urls.js";
import { isVerb, stem } from "./words.js";

const ATOM =
  /[^\s,;:()<>[\]{}"`|=*\u00ab\u00bb\u2014\u2018\u201c-\u201e\u2026\u3000-\u9fff\uff00-\uff0f\uff1a-\uff1f]+/g;
const SPACED = /\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3}\b)?|\+?\(?\d[\d ()-]{5,22}\d/g;
const SPACED_KEY = /^(?:[a-z]{2}\d\d [a-z\d ]{9,40}|\+?[\d ()-]{7,25})$/;
const SIMPLE = /^[a-z\d][a-z\d_-]*(?:@[a-z\d.-]+)?$/;
/** Numbers that turn up by chance, as days, counts and years. */
const SMALL_NUMBER = /^(?:\d{1,3}|(?:19|20)\d\d)$/;
const LIST_WORDS = new Set(["and", "or", "&", "with", "the", "is", "of"]);
const SHORT_REFERENCE = /^([\w.-]+\/[\w.-]+)(#)(\d+)$/;
const REFERENCE_PATH = /^\/([\w.-]+\/[\w.-]+?)(?:\.git)?(?:\/([a-z]+)\/(\d+))?\/?$/;
const MAX_VALUE_LENGTH = 4000;

/** Labels that mark a number as an identifier, whatever it identifies. */
export const ID_LABELS = ["id", "ids", "number", "no", "#"].map(stem);

/** One spelling for all the ways to write a value. Look-alike letters stay distinct, and so does a URL path's case. */
export function keyOf(value: string): string {
  const text = value.trim();
  if (text.length > MAX_VALUE_LENGTH) return text;
  const url = asUrl(text);
  return url ? urlKey(url) : plainKey(text);
}

function plainKey(text: string): string {
  // The Kelvin sign is the one look-alike that lower-cases to a Latin letter.
  const lower = text.includes("\u212a") ? text : text.toLowerCase();
  if (SIMPLE.test(lower) && !lower.includes("-")) return lower;
  if (SPACED_KEY.test(lower)) return lower.replace(/[ ()-]/g, "");
  return lower.replace(/\s+/g, " ").replace(/^(?:[#@]|\.\/)(?=.)|(?<=.)\/$|(?<=^\d{1,20})\.0+$/g, "");
}

/** The URL that the whole of `text` is, if any. */
export function asUrl(text: string): URL | undefined {
  if (text.length > MAX_VALUE_LENGTH || SIMPLE.test(text)) return undefined;
  if (/^https?:\/\/\S+$/i.test(text)) return parseUrl(text);
  const [first] = findUrls(text);
  return first?.text === text ? parseUrl(text) : undefined;
}

export function urlKey(url: URL): string {
  const scheme = url.protocol === "https:" || url.protocol === "http:" ? "" : `${url.protocol}//`;
  const user = url.username || url.password ? `//${url.username}:${url.password}@` : "";
  const path = url.pathname.endsWith("/") ? url.pathname.slice(0, -1) : url.pathname;
  return `${scheme}${user}${siteOf(url)}${path}${url.search}${url.hash}`;
}

export function urlsIn(text: string): URL[] {
  return findUrls(text).flatMap((found) => (found.text.length > MAX_VALUE_LENGTH ? [] : (parseUrl(found.text) ?? [])));
}

export function isSmallNumber(key: string): boolean {
  return SMALL_NUMBER.test(key);
}

/** Each URL and each word of the text, as keys. Nothing inside a URL or an address is a value of its own. */
export function* atomsOf(text: string): Generator<string> {
  for (const piece of piecesOf(text)) yield typeof piece === "string" ? plainKey(piece) : urlKey(piece);
  for (const [spaced] of text.matchAll(SPACED)) yield plainKey(spaced);
}

/** Like `atomsOf`, but a small number comes with what it is called: "file 13" names a file, and "June 13" does not. */
export function* mentionsOf(text: string): Generator<string> {
  let label = "#";
  for (const piece of piecesOf(text)) {
    const key = typeof piece === "string" ? plainKey(piece) : urlKey(piece);
    if (isSmallNumber(key)) yield `${String(piece)[0] === "#" ? "#" : stem(label)} ${key}`;
    else {
      yield key;
      if (!LIST_WORDS.has(key)) label = key === "pr" ? "pull" : key;
    }
  }
  for (const [spaced] of text.matchAll(SPACED)) yield plainKey(spaced);
}

/** Each value with the last verb before it, as in "delet may.pdf". */
export function* objectsOf(text: string): Generator<string> {
  let verb: string | undefined;
  for (const key of mentionsOf(text)) {
    if (isVerb(stem(key))) verb = stem(key);
    else if (verb) yield `${verb} ${key}`;
  }
}

/** The repository and the numbered thing in `https://host/ann/site/issues/42` or `ann/site#42`, as mentions. */
export function* referencesOf(text: string): Generator<string> {
  for (const piece of piecesOf(text)) {
    const [, repository, kind = "#", number] =
      (typeof piece === "string" ? SHORT_REFERENCE.exec(piece) : REFERENCE_PATH.exec(piece.pathname)) ?? [];
    if (repository) yield plainKey(repository);
    if (number) yield isSmallNumber(number) ? `${stem(kind)} ${number}` : number;
  }
}

function* piecesOf(text: string): Generator<string | URL> {
  let from = 0;
  for (const { start, end, text: address } of findUrls(text)) {
    yield* wordsBetween(text.slice(from, start));
    const url = address.length > MAX_VALUE_LENGTH ? undefined : parseUrl(address);
    if (url) yield url;
    from = end;
  }
  yield* wordsBetween(text.slice(from));
}

function* wordsBetween(text: string): Generator<string> {
  for (const [word] of text.matchAll(ATOM)) {
    if (word.length > MAX_VALUE_LENGTH) continue;
    const bare = word.replace(/^'{1,3}|(?:['\u2019]s)?['\u2019.!?\u0964]{0,9}$/g, "");
    if (bare) yield bare;
  }
}

/** The amounts that the text states: `₹1,20,000.50`, `1.200,50 €` or `50k`. Parts of dates and times are not amounts. */
export function* amountsOf(text: string): Generator<string> {
  for (const [run] of text.matchAll(/\d[\d,.:/-]*(?:k\b)?/gi)) {
    if (run.length > 40) continue;
    const thousands = /k$/i.test(run);
    const digits = run.replace(/\D+$/, "");
    const european = /^[\d.]+,\d\d?$|^\d+(?:\.\d{3}){2,}$/.test(digits);
    const amount = Number(european ? digits.replaceAll(".", "").replace(",", ".") : digits.replaceAll(",", ""));
    if (Number.isFinite(amount)) yield String(thousands ? amount * 1000 : amount);
  }
}

/** Every amount that a reader might take from the text: `9 500`, `9'500` and `9.500` too, and each cell of a row. */
export function* possibleAmountsOf(text: string): Generator<string> {
  yield* amountsOf(text);
  for (const [run] of text.matchAll(/(?<!\d)\d{1,3}(?:[ .'\u00a0\u2009\u2019\u202f]\d{3}){1,4}(?:[.,]\d\d?)?(?!\d)/g)) {
    yield* amountsOf(run.replace(/\D(?=\d{3})/g, ""));
  }
  // A comma that groups no thousands and marks no decimals parts two cells.
  for (const [cells] of text.matchAll(/(?<![\d.,])[\d.,]*\d,\d{4}[\d.,]*/g))
    yield* amountsOf(cells.replaceAll(",", " "));
}
