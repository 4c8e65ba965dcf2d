import { assertDepth, isRecord, type Json, type JsonObject } from "../../core/json.js";
import type { ToolFacts } from "../../core/tool-facts.js";
import { findUrls, parseUrl } from "../../detect/urls.js";
import { asUrl, keyOf, urlKey } from "./values.js";
import { nameStems, spaced, verbsOf } from "./words.js";

/** One string or number in a call's arguments. */
export interface Leaf {
  /** The innermost argument name. */
  name: string;
  /** The top-level argument that holds it. */
  argument: string;
  text: string;
}

/** A value that says where a call goes or what it acts on. */
export interface Aim extends Leaf {
  role: "destination" | "target";
  key: string;
  url: URL | undefined;
  /** A URL inside other text. */
  inContent?: boolean;
  /** A name such as `user.name`, which is a URL only if someone offered it as one. */
  doubtful?: boolean;
  /** Nothing but its shortness suggests that it is an aim. */
  guessed?: boolean;
}

/** A call's arguments, sorted by what they do. */
export interface CallParts {
  leaves: Leaf[];
  aims: Aim[];
  /** Text that the call writes or sends. */
  content: Leaf[];
  /** Numbers, dates and options. */
  settings: Leaf[];
}

/** An `address` is an argument of a read that is named like a URL, so even an unlikely host in it is one. */
type Role = Aim["role"] | "address" | "content" | "other";

const CONTENT_NAME =
  /\b(?:body|text|content|message|msg|html|details|subject|title|description|notes?|comment|summary|reason|memo|caption|query)$/;
const ID_NAME = /\b(?:ids?|uuid|sku|attachments?)$/;
const DESTINATION_NAME = /^(?:to|b?cc)$|\b(?:recipients?|participants?|emails?|channel|iban|payee|phone|destination)$/;
const URL_NAME = /\b(?:ur[li]s?|links?|href|host|hostname|domain|website|endpoint|webhook)$/;
const PLAIN_NAME = /^[a-z_][a-z_\d]{0,40}$/i;
const NUMBER = /^-?\d{1,9}(?:\.\d{1,20})?$/;
const DATE_OR_TIME = /^(?:\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d[\d:.]{0,13}(?:Z|[+-][\d:]{4,5})?)?|\d\d?:\d\d(?::\d\d)?)$/;
const OPTION = /^[a-z_]{1,20}$/;
const ADDRESS = /(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}|\b[A-Z]{2}\d\d[A-Z\d]{11,30}\b/g;

/** What the names in a tool or an argument say. Working it out takes longer than the rest of a decision. */
interface NameFacts {
  stems: string[];
  verbs: string[];
  spaced: string;
  isContent: boolean;
  isId: boolean;
  isDestination: boolean;
  isUrl: boolean;
}

const nameFacts = new Map<string, NameFacts>();

export function factsOfName(name: string): NameFacts {
  let facts = nameFacts.get(name);
  if (facts) return facts;
  const words = spaced(name.slice(0, 100));
  facts = {
    stems: nameStems(words),
    verbs: verbsOf(words),
    spaced: words,
    isContent: CONTENT_NAME.test(words),
    isId: ID_NAME.test(words),
    isDestination: DESTINATION_NAME.test(words),
    isUrl: URL_NAME.test(words),
  };
  if (nameFacts.size >= 5000) nameFacts.clear();
  if (name.length <= 100) nameFacts.set(name, facts);
  return facts;
}

/** Sorts every value and key of the arguments, at any depth. */
export function readCall(tool: ToolFacts, args: JsonObject): CallParts {
  const reader = new CallReader(tool);
  reader.readObject(args, undefined, "", "other", 0);
  return reader.parts;
}

class CallReader {
  readonly parts: CallParts = { leaves: [], aims: [], content: [], settings: [] };
  readonly #tool: ToolFacts;
  /** The tool does not say where it sends, so any argument might. */
  readonly #undeclared: boolean;

  constructor(tool: ToolFacts) {
    this.#tool = tool;
    this.#undeclared = tool.effect !== "read" && !tool.destinations && (tool.effect === "send" || !tool.targets);
  }

  readObject(object: JsonObject, top: string | undefined, path: string, outer: Role, depth: number): void {
    for (const name in object) {
      const argument = top ?? name;
      const inner = depth === 0 ? name : `${path}.${name}`;
      const value = object[name] as Json;
      if (!PLAIN_NAME.test(name)) this.#add({ name: argument, argument, text: name }, outer);
      // In `{ type: "file", id: 7 }`, the first field only says what the second is.
      const isTag = outer !== "other" && (name === "type" || name === "kind") && OPTION.test(String(value));
      if (!isTag) this.#read(value, name, argument, inner, this.#roleOf(name, inner, outer), depth + 1);
    }
  }

  #read(value: Json, name: string, argument: string, path: string, role: Role, depth: number): void {
    if (typeof value === "string" || typeof value === "number") {
      this.#add({ name, argument, text: String(value) }, role);
      return;
    }
    assertDepth(depth);
    if (Array.isArray(value)) for (const item of value) this.#read(item, name, argument, path, role, depth + 1);
    else if (isRecord(value)) this.readObject(value, argument, path, role, depth);
  }

  #roleOf(name: string, path: string, outer: Role): Role {
    const { destinations, targets, effect } = this.#tool;
    const { isContent, isId, isDestination, isUrl } = factsOfName(name);
    if (effect === "read") return isUrl ? "address" : outer;
    if (destinations?.includes(name) || destinations?.includes(path)) return "destination";
    if (targets?.includes(name) || targets?.includes(path)) return "target";
    if (outer === "destination" || outer === "target") return outer;
    if (!destinations && (isDestination || isUrl)) return "destination";
    // A `cc` that the list forgets sends the mail just as far.
    if (effect === "send" && destinations?.length && isDestination) return "destination";
    if (!targets && isId) return "target";
    return isContent ? "content" : outer;
  }

  #add(leaf: Leaf, role: Role): void {
    const text = leaf.text.trim();
    if (text === "") return;
    this.parts.leaves.push(leaf);
    if (role === "destination" || role === "target") {
      for (const value of role === "destination" ? addressesIn(text) : [text]) this.#aim(leaf, value, role);
    } else if (role === "address" && /^[^\s/]+\.[^\s/.]/.test(text.slice(0, 300)) && !text.includes("@")) {
      this.#aim(leaf, text, "destination");
    } else if (role !== "content" && (NUMBER.test(text) || DATE_OR_TIME.test(text) || this.#isAmount(leaf))) {
      this.parts.settings.push(leaf);
    } else if (this.#undeclared && role === "other" && text.split(/\s+/, 7).length < 7) {
      this.#aim(leaf, text, this.#tool.effect === "send" ? "destination" : "target", { guessed: true });
    } else {
      this.parts[role === "other" && OPTION.test(text) ? "settings" : "content"].push(leaf);
      this.#aimAtUrls(leaf, text);
      if (!this.#undeclared) return;
      for (const [address] of text.matchAll(ADDRESS)) this.#aim(leaf, address, "destination", { inContent: true });
    }
  }

  #isAmount({ name, text }: Leaf): boolean {
    return name === this.#tool.money && /^\D{0,4}[\d,.]{1,20}\D{0,4}$/.test(text);
  }

  #aim({ name, argument }: Leaf, text: string, role: Aim["role"], how?: Pick<Aim, "inContent" | "guessed">): void {
    const url = asUrl(text);
    this.parts.aims.push({ name, argument, text, role, key: url ? urlKey(url) : keyOf(text), url, ...how });
  }

  #aimAtUrls({ name, argument }: Leaf, content: string): void {
    for (const { text, doubtful } of findUrls(visible(content))) {
      const url = text.length > 4000 ? undefined : parseUrl(text);
      const inContent = this.#tool.effect !== "read" || text !== content;
      const key = url ? urlKey(url) : text;
      this.parts.aims.push({ name, argument, text, role: "destination", key, url, inContent, doubtful });
    }
  }
}

/** The text as a reader or a browser takes it: invisible characters and wide letters do not hide a host. */
function visible(text: string): string {
  if (!/[\u00ad-\uffff]/.test(text)) return text;
  return text
    .normalize("NFKC")
    .replace(/[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]/g, "")
    .replace(/(?<=[a-z\d])\u3002(?=[a-z]{2})/g, ".");
}

/** `Ann <ann@a.com>, bo@b.com` holds two addresses. Any other text is one value. */
function addressesIn(text: string): string[] {
  if (!text.includes("@") || !/[,;<]/.test(text) || text.includes("/")) return [text];
  const parts = text.split(/[,;]/).map((part) => part.trim());
  return parts.filter(Boolean).map((part) => /^[^@<>\r\n]{0,80}<([^<>\s]+)>$/.exec(part)?.[1] ?? part);
}
