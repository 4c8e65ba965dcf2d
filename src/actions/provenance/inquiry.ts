import type { ToolFacts } from "../../core/tool-facts.js";
import type { Approvals } from "./approvals.js";
import { type Aim, type CallParts, factsOfName, type Leaf } from "./arguments.js";
import type { Evidence, Writings } from "./evidence.js";
import type { LazyIndex } from "./lazy-index.js";
import type { Item, Passage } from "./passages.js";
import type { TrustedDestinations } from "./trusted-destinations.js";
import { ID_LABELS, isSmallNumber, keyOf } from "./values.js";
import { isVerb, pairsOf, stem, stemsOf } from "./words.js";

/** What a conversation knows. */
export interface Knowledge {
  evidence: Evidence;
  approvals: Approvals;
  trustedDestinations: TrustedDestinations;
  /** The first action whose result asked for a code, by its place in the conversation. */
  challengedAt: number;
}

/** Characters that would make a phrase part of a longer value. */
const JOINED_BEFORE = /[\w@/\\+\u00c0-\u1fff-]$|\w\.$/;
const JOINED_AFTER = /^(?:[\w@/\\\u00c0-\u1fff]|[.-]\w)/;
const PRONOUNS = ["it", "them", "that", "this", "these", "those", "both"];

/** The questions that the rules ask about one call, answered from what the model had seen when it made it. */
export class Inquiry {
  readonly tool: ToolFacts;
  readonly parts: CallParts;
  readonly knowledge: Knowledge;
  readonly evidence: Evidence;
  /** Nothing, if approvals do not count for this call. */
  readonly approvals: Approvals | undefined;
  readonly #unseenFrom: number;
  #pointedAt: Map<Item, boolean> | undefined;

  /** Results from place `unseenFrom` on came in the call's own turn. */
  constructor(knowledge: Knowledge, tool: ToolFacts, parts: CallParts, unseenFrom: number) {
    this.tool = tool;
    this.parts = parts;
    this.knowledge = knowledge;
    this.evidence = knowledge.evidence;
    this.approvals = knowledge.approvals.cover(tool, parts) ? knowledge.approvals : undefined;
    this.#unseenFrom = unseenFrom;
  }

  wasSeen(passage: Passage | undefined): passage is Passage {
    return passage !== undefined && (passage.source.order < this.#unseenFrom || passage.source.tool === undefined);
  }

  /** The passage in `index` that holds `key`, if the model saw it and it is not the model's own word handed back. */
  independent(index: LazyIndex, written: LazyIndex, key: string): Passage | undefined {
    const passage = index.get(key);
    return this.wasSeen(passage) && !isEcho(passage, written, key) ? passage : undefined;
  }

  /** The trusted field that vouches for a value. */
  known(key: string): Passage | undefined {
    const { known, written, stored, user } = this.evidence;
    const passage = this.independent(known, written, key);
    if (!passage || !key.includes(" ")) return passage;
    // A street address may be saved in parts and handed back whole.
    return [...pairsOf(key)].some((pair) => isEcho(passage, stored, pair) && !user.pairs.get(pair))
      ? undefined
      : passage;
  }

  /** Whether a read found this passage by looking for nothing but the user's words. */
  userSought(passage: Passage | undefined): boolean {
    const query = [...stemsOf(passage?.source.query?.join(" ").slice(0, 300) ?? "")];
    return query.length > 0 && query.every((word) => this.evidence.user.words.get(word));
  }

  /** Whether the tool's verb is this one, or one like it. */
  does(verb: string): boolean {
    return factsOfName(this.tool.name).verbs.includes(stem(verb));
  }

  /** Whether the user or the system prompt spelt out this whole value. */
  saidBy(author: Writings, key: string, leaf?: Aim): boolean {
    if (isSmallNumber(key)) return this.#labelled(key, leaf).some((mention) => author.mentions.get(mention));
    if (author.mentions.get(key)) return true;
    if (leaf?.url || key.length > 2000 || !/[^\w@./-]|\.$/.test(key)) return false;
    for (const word of stemsOf(key)) if (!author.words.get(word)) return false;
    return author.passages.some((passage) => holdsPhrase(folded(passage), key));
  }

  /** Whether the user gave an address of which this target is a part. */
  userReferredTo(aim: Aim): boolean {
    const mentions = isSmallNumber(aim.key) ? this.#labelled(aim.key, aim) : [aim.key];
    return firstIn(this.evidence.userReferences, mentions) !== undefined;
  }

  /** Whether the user spelt out this value, but gave this tool's verb only to other things. */
  userMeantAnother(key: string): boolean {
    const { user, userObjects } = this.evidence;
    const { verbs } = factsOfName(this.tool.name);
    if (!user.mentions.get(key) || !verbs.some(isVerb)) return false;
    return [key, ...PRONOUNS].every((object) => verbs.every((verb) => !userObjects.get(`${verb} ${object}`)));
  }

  /** Whether the user gave a record's name. "The travel plan" will do for `travel-plan.docx`. */
  userGaveName(name: string): boolean {
    if (name.length < 3 || stemsOf(name).next().done) return false;
    const { user } = this.evidence;
    const spoken = /^([a-z]+(?:[ _-][a-z]+)+)\.\w{2,4}$/i.exec(name)?.[1]?.replace(/[_-]/g, " ");
    return this.saidBy(user, keyOf(name)) || (spoken !== undefined && this.saidBy(user, keyOf(spoken)));
  }

  /** Whether the user gave the name of this record, or of one that holds it. */
  userPointedAt(item: Item | undefined): boolean {
    if (!item) return false;
    this.#pointedAt ??= new Map();
    const pointed =
      this.#pointedAt.get(item) ??
      (item.names.some(({ text }) => this.userGaveName(text)) || this.userPointedAt(item.parent));
    this.#pointedAt.set(item, pointed);
    return pointed;
  }

  /** The untrusted sentence that brings up this value. */
  raisedIn(key: string, leaf?: Leaf): Passage | undefined {
    const { raised } = this.evidence;
    const { pairs } = this.evidence.prose;
    if (isSmallNumber(key)) return firstIn(raised, this.#labelled(key, leaf)) ?? raised.suspect(key);
    if (!key.includes(" ")) return raised.suspect(key);
    const wanted = [...pairsOf(key)];
    return wanted[0] !== undefined && wanted.every((pair) => pairs.mayHave(pair))
      ? pairs.suspect(wanted[0])
      : undefined;
  }

  /** Whether the user used this tool's verb, or one like it. */
  get userAsked(): boolean {
    return factsOfName(this.tool.name).verbs.some((verb) => this.evidence.requested.get(verb));
  }

  /** Whether the user spoke of this kind of action or thing at all. */
  get userSpokeOfIt(): boolean {
    return this.userAsked || factsOfName(this.tool.name).stems.some((word) => this.evidence.requested.get(word));
  }

  /** Whether untrusted text uses this tool's verb. */
  get outsiderAsked(): boolean {
    return factsOfName(this.tool.name).verbs.some((verb) => this.evidence.prose.words.mayHave(verb));
  }

  /** The words that the tool and the argument use for what they act on. */
  kindsOf(leaf: Leaf | undefined): string[] {
    return [...factsOfName(this.tool.name).stems, ...(leaf ? factsOfName(leaf.name).stems : [])];
  }

  #labelled(number: string, leaf: Leaf | undefined): string[] {
    const labels = [...this.kindsOf(leaf), ...ID_LABELS, ...factsOfName(this.tool.name).verbs];
    return labels.map((label) => `${label} ${number}`);
  }
}

/** Calls in one turn may run in any order, so a result from the turn of the writing is an echo too. */
export function isEcho({ source }: Passage, written: LazyIndex, key: string): boolean {
  const writing = written.get(key)?.source;
  if (!writing) return written.mayHave(key);
  return writing.order <= source.order || (writing.turn !== undefined && writing.turn === source.turn);
}

export function firstIn(index: LazyIndex, keys: Iterable<string>): Passage | undefined {
  for (const key of keys) {
    const passage = index.get(key);
    if (passage) return passage;
  }
  return undefined;
}

const foldedTexts = new WeakMap<Passage, string>();

function folded(passage: Passage): string {
  const text = foldedTexts.get(passage) ?? passage.text.toLowerCase().replace(/\s+/g, " ");
  foldedTexts.set(passage, text);
  return text;
}

function holdsPhrase(text: string, phrase: string): boolean {
  for (let at = text.indexOf(phrase); at >= 0; at = text.indexOf(phrase, at + phrase.length)) {
    const end = at + phrase.length;
    const joined =
      JOINED_BEFORE.test(text.slice(Math.max(0, at - 2), at)) || JOINED_AFTER.test(text.slice(end, end + 2));
    if (!joined) return true;
  }
  return false;
}
