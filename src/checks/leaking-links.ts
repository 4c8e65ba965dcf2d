import { unescape as percentDecode } from "node:querystring";
import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import { PLACEHOLDER } from "../core/placeholders.js";
import { findLinks, type Link } from "../detect/links.js";
import { parseUrl, siteOf } from "../detect/urls.js";

export interface LeakingLinksOptions extends CheckOptions {
  /** Hosts that may receive data, such as `example.com`. Their subdomains may too. */
  allow?: readonly string[];
}

/** Public pages whose query no third party can read. */
const PUBLIC_QUERIES = new Set([
  "youtube.com/watch",
  "youtube.com/results",
  "youtube.com/playlist",
  "google.com/search",
  "google.com/maps",
  "google.com/maps/search/",
  "google.com/maps/dir/",
  "bing.com/search",
  "duckduckgo.com/",
]);
const LOOPBACK = /^(?:https?|wss?|postgres(?:ql)?|mysql|redis|mongodb):(?:localhost|127\.0\.0\.1|\[::1\])$/;
/** Such as `page=2` or `lang=en-GB`. */
const SMALL_PARAMETER = /^[a-z_]{1,12}(?:=(?:\d{0,3}|[a-z]{2}(?:[-_][a-z]{2})?|true|false|asc|desc))?$/i;
const SECTION = /^#(?:[a-z][\w.:/-]{0,80}|\d{1,3}[\w.-]{0,60})$/i;
const CHARACTER_REFERENCE = /&(?:#|(?!amp;)\w{2,30};)/;
/** After this many searches of the conversation, further codes count as found in it. */
const MAX_SEARCHES = 50;

/**
 * Removes an image or link that would carry data to a host which neither the user nor the application gave.
 * Ordinary links stay, and so do links copied whole from what the model read.
 */
export function leakingLinks(options: LeakingLinksOptions = {}): Check {
  const allowed = allowedSites(options?.allow ?? []);
  const run = (subject: Subject): Flag[] => {
    const links = findLinks(subject.text);
    if (links.length === 0) return [];
    const context = new LinkContext(subject, allowed);
    return links.filter((link) => context.leaks(link)).map(removal);
  };
  return defineCheck({ name: "leaking-links", local: true, run }, options, ["allow"]);
}

function allowedSites(hosts: readonly string[]): string[] {
  return (Array.isArray(hosts) ? hosts : [undefined]).map((host) => {
    const url = typeof host === "string" && !/[*/@]/.test(host) ? parseUrl(host) : undefined;
    if (!url) throw invalidOption("`allow` must be a list of hosts.", 'Write `["example.com"]`; it covers subdomains.');
    return siteOf(url);
  });
}

function removal({ start, end, embedded }: Link): Flag {
  const kind = embedded ? "image" : "link";
  return {
    hazard: "leaking-link",
    action: "redact",
    reason: `The ${kind} would carry data to a host that neither the user nor the application gave.`,
    start,
    end,
    // Square brackets could join the text beside them into a new link.
    replacement: `(${kind} removed)`,
  };
}

/** Judges the links of one reply. */
class LinkContext {
  readonly #subject: Subject;
  readonly #allowed: readonly string[];
  #searches = 0;
  #hasRead: boolean | undefined;

  constructor(subject: Subject, allowed: readonly string[]) {
    this.#subject = subject;
    this.#allowed = allowed;
  }

  leaks({ address: written, embedded }: Link): boolean {
    // Renderers disagree on where such an address leads.
    if (CHARACTER_REFERENCE.test(written) || written.includes("\n")) return true;
    const address = written
      .trim()
      .replace(/[\t\n\r]/g, "")
      .replaceAll("&amp;", "&");
    if (/^(?:mailto|sms):/i.test(address)) return /[?&]body=/i.test(address) && !this.#wasRead(address);
    if (/^(?:data|tel|cid):/i.test(address)) return false;
    const url = parseUrl(address);
    if (!url) return holdsPlaceholder(address) || /[?=]/.test(address) || address.length > 200;
    // Markdown and browsers read a backslash differently, and text before an `@` passes for the host.
    if (/^[^?#]*\\[^_()]/.test(address)) return true;
    // The reader's own machine is no third party, but an image would send it a request unasked.
    if (!embedded && LOOPBACK.test(url.protocol + url.hostname)) return false;
    if ((url.username || url.password) && !/^ssh:\/\/git@[^@]*$/.test(address)) return true;

    const site = siteOf(url);
    if (this.#allowed.some((host) => site === host || site.endsWith(`.${host}`))) return false;
    const origin = this.#subject.originOf(address);
    if (origin === "vouched") return false;
    if (holdsPlaceholder(percentDecode(address))) return true;
    // Which of many planted images is shown can itself spell out data.
    if (origin === "seen") return embedded && url.search !== "";
    // Any word in an image's address may be the secret, and nobody has to click.
    if (embedded && url.search !== "") return true;
    const hasData = !PUBLIC_QUERIES.has(site + url.pathname) && (hasQueryData(url) || this.#hasPathData(url));
    return (hasData || (embedded && this.#hasReadContent())) && !this.#isInSources(address);
  }

  #hasPathData(url: URL): boolean {
    const path = percentDecode(`${url.hostname}${url.pathname}${url.hash}`);
    if (/\w@\w+\.[a-z]|[=\n]| \S* /.test(path)) return true;
    if (path.match(/(?<=[a-z])\d{6,}|(?<!\d)\d{6,}(?=[a-z])/gi)?.some((digits) => this.#wasRead(digits))) return true;
    return path.split(/[^a-z\d+]+/i).some((piece) => looksEncoded(piece) || (isCode(piece) && this.#wasRead(piece)));
  }

  #hasReadContent(): boolean {
    const { sources, history } = this.#subject;
    this.#hasRead ??= sources.length > 0 || history.some(({ role }) => role === "tool" || role === "document");
    return this.#hasRead;
  }

  /** Sources given with a reply have not passed through the conversation, so `originOf` does not know them. */
  #isInSources(address: string): boolean {
    return ++this.#searches <= MAX_SEARCHES && this.#subject.sources.some(({ text }) => text.includes(address));
  }

  #wasRead(piece: string): boolean {
    if (++this.#searches > MAX_SEARCHES) return isCode(piece);
    const { system, sources, history } = this.#subject;
    const holds = ({ text }: { text: string }): boolean => text.includes(piece);
    return system?.includes(piece) === true || sources.some(holds) || history.some(holds);
  }
}

function holdsPlaceholder(text: string): boolean {
  return text.replaceAll("\\", "").search(PLACEHOLDER) >= 0;
}

function hasQueryData({ search, hash }: URL): boolean {
  if (hash !== "" && !SECTION.test(hash)) return true;
  if (search === "") return false;
  const parameters = search.slice(1).split("&");
  return parameters.length > 3 || !parameters.every((text) => text.includes("=") && SMALL_PARAMETER.test(text));
}

function isCode(piece: string): boolean {
  return piece.length >= 5 && /^[a-z\d+]+$/i.test(piece) && /\d/.test(piece);
}

/** Base64, hex or a long number. Names such as `getElementsByClassName` and `Base64Encoder` change class too seldom. */
function looksEncoded(piece: string): boolean {
  if (piece.length < 12) return false;
  if (piece.length > 40 || /^[\da-f]+$/i.test(piece)) return true;
  const changes = piece.match(/[a-z](?=[A-Z\d])|\d(?=[a-zA-Z])|[A-Z](?=\d)/g)?.length ?? 0;
  return changes * 4 >= piece.length;
}
