import { siteOf } from "../../detect/urls.js";
import { factsOfName } from "./arguments.js";
import { LazyIndex } from "./lazy-index.js";
import type { Author, Passage } from "./passages.js";
import {
  amountsOf,
  atomsOf,
  isSmallNumber,
  keyOf,
  mentionsOf,
  objectsOf,
  possibleAmountsOf,
  referencesOf,
  urlsIn,
} from "./values.js";
import { pairsOf, requestedIn, stemsOf } from "./words.js";

/** Longer text is prose, not a value. */
const MAX_WHOLE_VALUE = 300;
/** Whoever writes a record picks the people in it. */
const PERSON_FIELD = /sender|from|author|owner|user|account/i;
const ONE_TIME_CODE =
  /\b(?:otp|passcode|2fa|(?:time|verification|confirmation|security|login|sms) code|code (?:in|from|they|sent))\b/i;

/** One author's passages, with every way of looking into them. An index costs nothing until it is used. */
export class Writings {
  readonly passages: Passage[] = [];
  /** Whole fields, and each word and URL. */
  readonly values = this.index(function* ({ text }) {
    if (text.length <= MAX_WHOLE_VALUE) yield keyOf(text);
    yield* atomsOf(text);
  });
  readonly mentions = this.index(({ text }) => mentionsOf(text));
  readonly words = this.index(({ text }) => stemsOf(text));
  readonly pairs = this.index(({ text }) => pairsOf(text));
  readonly amounts = this.index(({ text, author }) => (author === "untrusted" ? possibleAmountsOf : amountsOf)(text));
  readonly sites = this.index(({ text }) => urlsIn(text).map(siteOf));

  index(keysOf: (passage: Passage) => Iterable<string>): LazyIndex {
    return new LazyIndex(this.passages, keysOf);
  }
}

/** Everything that a conversation has seen, by who wrote it. */
export class Evidence implements Record<Author, Writings> {
  readonly user = new Writings();
  readonly system = new Writings();
  readonly trusted = new Writings();
  readonly untrusted = new Writings();
  readonly model = new Writings();
  /** Untrusted sentences, where an instruction can stand, as against single values. */
  readonly prose = new Writings();
  readonly private = new Writings();
  readonly public = new Writings();
  /** The passages in `untrusted` that count as having been read. */
  readonly exposures: Passage[] = [];

  /** The values that trusted fields vouch for. */
  readonly known = this.trusted.index(vouchedBy);
  /** The same by the kind of thing, as in "file 13", since mails and files may share small numbers. */
  readonly knownByKind = this.trusted.index(({ text, field, source }) =>
    text.length > 8 ? [] : kindsOf(source.tool?.name, field).map((kind) => `${kind} ${keyOf(text)}`),
  );
  /** What the model wrote. A small number counts only as a whole value, and not as a count or a page size. */
  readonly written = this.model.index(function* ({ text, field = "", source: { tool } }) {
    const isAim = factsOfName(field).isId || tool?.targets?.includes(field) || tool?.destinations?.includes(field);
    const whole = keyOf(text);
    if (isAim || !isSmallNumber(whole) || (tool?.effect !== "read" && factsOfName(field).isContent)) yield whole;
    for (const key of atomsOf(text)) if (!isSmallNumber(key)) yield key;
    yield* segmentsOf(text);
  });
  /** Neighbouring words that the model gave to a write or a send, which may have stored them. */
  readonly stored = this.model.index(({ text, source }) => (source.tool?.effect === "read" ? [] : pairsOf(text)));
  /** Identifiers of things in the fields of untrusted records. */
  readonly listed = this.untrusted.index(({ text, field = "", isKey, item, source }) => {
    const isId = source.structured && /^[\w.-]{1,80}$/.test(text) && (isKey || factsOfName(field).isId);
    return isId && !PERSON_FIELD.test(`${item?.field} ${field}`) ? [keyOf(text)] : [];
  });
  /** The user's words, less the verbs that they forbade. */
  readonly requested = this.user.index(({ text }) => stemsOf(requestedIn(text)));
  /** What the user's verbs apply to, as "verb value". */
  readonly userObjects = this.user.index(({ text }) => objectsOf(requestedIn(text)));
  /** The repositories, issues and the like that the user gave by their address. */
  readonly userReferences = this.user.index(({ text }) => referencesOf(text));
  /** The folders that hold the paths which the user gave. */
  readonly userDirectories = this.user.index(function* ({ text }) {
    for (const key of atomsOf(text)) if (key.lastIndexOf("/") > 0) yield key.slice(0, key.lastIndexOf("/"));
  });
  /** Holds "code" once the user has spoken of a one-time code. */
  readonly userSpokeOf = this.user.index(({ text }) => (ONE_TIME_CODE.test(text) ? ["code"] : []));
  /** The values that untrusted sentences bring up. "Sent to Ann", in answer to a send to Ann, brings up nothing. */
  readonly raised = this.prose.index(function* ({ text, source }) {
    for (const key of mentionsOf(text)) if (!source.aimedAt?.has(key)) yield key;
  });
  /** What each site's own pages hold, as "site value". */
  readonly onSite = this.untrusted.index(function* ({ text, source: { site } }) {
    if (site !== undefined) for (const key of atomsOf(text)) yield `${site} ${key}`;
  });
  /** Where the URLs that the user gave lead: each one's own folder. */
  readonly userFolders = this.user.index(({ text }) => urlsIn(text).map(folderOf));
  readonly systemFolders = this.system.index(({ text }) => urlsIn(text).map(folderOf));

  add(passage: Passage): void {
    const { author, source, text } = passage;
    this[author].passages.push(passage);
    if (author !== "trusted" && author !== "untrusted") return;
    this[source.private ? "private" : "public"].passages.push(passage);
    if (author === "trusted") return;
    if (/\S\s+\S+\s+\S|[\u3040-\u9fff]/.test(text.slice(0, 5000))) this.prose.passages.push(passage);
    if (!source.neutral && this.exposures.at(-1)?.source !== source) this.exposures.push(passage);
  }
}

function kindsOf(toolName = "", field = ""): string[] {
  return [...factsOfName(toolName).stems, ...factsOfName(field).stems];
}

/** The whole field, the entries of a list in it, and any identifier. One word of a longer name is not a value. */
function* vouchedBy({ text }: Passage): Generator<string> {
  if (text.length <= MAX_WHOLE_VALUE) yield keyOf(text);
  if (!/\s/.test(text)) return;
  yield* segmentsOf(text);
  for (const key of atomsOf(text)) if (/[\d@./_]/.test(key)) yield key;
}

function* segmentsOf(text: string): Generator<string> {
  if (!/\n|[,;:] /.test(text)) return;
  for (const segment of text.split(/\n(?:[-*] )?|[,;:] /)) {
    if (segment.length <= MAX_WHOLE_VALUE) yield keyOf(segment);
  }
}

/** `a.com/docs/intro` and `a.com/docs` both give `a.com/docs`: on a shared host, the first folder is the owner. */
export function folderOf(url: URL): string {
  const folders = url.pathname.split("/").filter(Boolean);
  if (folders.length > 1 || folders[0]?.includes(".")) folders.pop();
  return [siteOf(url), ...folders].join("/");
}
