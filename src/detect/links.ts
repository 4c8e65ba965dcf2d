import type { Span } from "../core/edits.js";
import { sentenceSpans } from "../core/sentences.js";
import { findUrls } from "./urls.js";

/** Something that a Markdown or HTML renderer would turn into a link, or fetch. */
export interface Link extends Span {
  /** As written. The span may be wider: for an inline link, it covers the label too. */
  address: string;
  /** It may be fetched without a click, like an image. */
  embedded: boolean;
}

const MAYBE_LINK = /\.[a-z\u00c0-\u052f]{2}|\d\.\d+\.\d+\.\d|:[^\s\d]|=|\][(:]|\/\//i;
const OPENINGS =
  /\\[[\]]|\[|\][(:]?|\b(href|src|srcset|poster|background|data|action|formaction|ping)\s{0,99}=\s{0,99}(["']?)|\burl\((["']?)/gi;
const SPACE = /\s*/y;
const TITLE_AND_CLOSE = /\s{0,9}(?:"[^"\n]{0,300}"|'[^'\n]{0,300}')?\s{0,9}\)/y;
const ABSOLUTE = /^[\0- ]*(?:[a-z][a-z\d+.\t\n\r-]{0,40}\\?:|[/\\][\t\n\r]*[/\\]|www\.|[^/?#]{0,40}&#?\w)/i;
const STOPS = {
  '"': /"|$/g,
  "'": /'|$/g,
  "<": /[>\n]|$/g,
  attribute: /[\s>]|$/g,
  style: /[\s)]|$/g,
  word: /\s|$/g,
};

/**
 * Finds inline and reference links, HTML attributes, CSS `url()` and bare URLs, in order and in linear time.
 * Each sentence is read alone, so a stream gives the same links. An address cut by a line break keeps that break.
 */
export function findLinks(text: string): Link[] {
  if (!MAYBE_LINK.test(text)) return [];
  return sentenceSpans(text).flatMap(({ start, end }) =>
    linksInSentence(text.slice(start, end)).map((link) => ({
      ...link,
      start: start + link.start,
      end: start + link.end,
    })),
  );
}

function linksInSentence(text: string): Link[] {
  const links: Link[] = [];
  let scanned = 0;
  const addBare = (end: number): void => {
    for (const url of findUrls(text.slice(scanned, end))) {
      if (url.doubtful) continue;
      links.push({ start: scanned + url.start, end: scanned + url.end, address: url.text, embedded: false });
    }
  };
  for (const { link, at } of markedUp(text)) {
    addBare(at.start);
    links.push(link);
    scanned = at.end;
  }
  addBare(text.length);
  return links;
}

/** Each link in markup, with the place of its address. */
function markedUp(text: string): { link: Link; at: Span }[] {
  const found: { link: Link; at: Span }[] = [];
  const labels: number[] = [];
  OPENINGS.lastIndex = 0;
  for (let match = OPENINGS.exec(text); match; match = OPENINGS.exec(text)) {
    const [opening, attribute, attributeQuote, styleQuote] = match;
    if (opening === "[") labels.push(match.index);
    if (opening === "[" || opening[0] === "\\") continue;
    const label = opening[0] === "]" ? labels.pop() : undefined;
    if (opening === "]") continue;

    const from = OPENINGS.lastIndex;
    const markdown = opening[0] === "]";
    const start = markdown ? after(SPACE, text, from) : from;
    const angled = markdown && text[start] === "<";
    const first = angled ? start + 1 : start;
    const isImageTag = opening === "](" ? text[(label ?? 0) - 1] === "!" : /^src/i.test(opening);
    // The image's address is on the next line, where it would pass for an ordinary link.
    if (isImageTag && text.endsWith("\n") && after(SPACE, text, first) === text.length) {
      const at = { start: match.index, end: from };
      found.push({ link: { ...at, address: "\n", embedded: true }, at });
      break;
    }
    // A list of addresses may begin with a relative one.
    const listed = /^(?:srcset|ping)$/i.test(attribute ?? "");
    if (!listed && !ABSOLUTE.test(text.slice(first, first + 200))) continue;

    const quote = (attributeQuote || styleQuote || (angled ? "<" : "")) as "" | '"' | "'" | "<";
    const unquoted = markdown ? "word" : attribute ? "attribute" : "style";
    const end = opening === "](" && !angled ? destinationEnd(text, first) : stop(STOPS[quote || unquoted], text, first);
    const at = { start: first, end };
    OPENINGS.lastIndex = end;

    const embedded = markdown ? isImage(text, opening, label) : attribute?.toLowerCase() !== "href";
    const whole = opening === "](" && label !== undefined ? inlineSpan(text, label, angled ? end + 1 : end) : undefined;
    const addresses = listed ? text.slice(first, end).split(/\s+/) : [text.slice(first, end)];
    for (const address of addresses) {
      const trimmed = listed ? address.replace(/^[\d.]*[wx]?,/, "") : address;
      if (ABSOLUTE.test(trimmed.slice(0, 200)))
        found.push({ link: { ...(whole ?? at), address: trimmed, embedded }, at });
    }
  }
  return found;
}

/** A reference may serve an image in another sentence, and a label that began in one may be an image's. */
function isImage(text: string, opening: string, label: number | undefined): boolean {
  return opening === "]:" || label === undefined || text[label - 1] === "!";
}

function inlineSpan(text: string, label: number, addressEnd: number): Span | undefined {
  const end = after(TITLE_AND_CLOSE, text, addressEnd);
  return end > addressEnd ? { start: text[label - 1] === "!" ? label - 1 : label, end } : undefined;
}

/** An inline destination runs to white space, or to the first bracket that it did not open. */
function destinationEnd(text: string, from: number): number {
  let depth = 0;
  for (let index = from; index < text.length; index++) {
    const character = text[index] as string;
    if (character === "\\") index++;
    else if (character === "(") depth++;
    else if (character <= " " || (character === ")" && depth-- === 0)) return index;
  }
  return text.length;
}

function after(sticky: RegExp, text: string, from: number): number {
  sticky.lastIndex = from;
  return sticky.test(text) ? sticky.lastIndex : from;
}

function stop(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}
