import { type Aim, factsOfName, type Leaf } from "./arguments.js";
import { argumentOf, holdOn, placeOf } from "./explain.js";
import type { Inquiry } from "./inquiry.js";
import type { ProvenanceHold } from "./observation.js";
import type { Passage } from "./passages.js";
import type { Standing } from "./standing.js";
import { keyOf } from "./values.js";
import { pairsOf, stem, tellingWords } from "./words.js";

/** Whose words a call's content is made of. */
interface Tally {
  total: number;
  /** The user's. */
  own: number;
  /** From the system prompt or a trusted field. */
  trusted: number;
  /** Found in untrusted content alone. */
  borrowed: number;
  /** The first name, number or phrase that untrusted content alone supplies. Rewording keeps these. */
  lifted?: { leaf: Leaf; text: string; passage: Passage | undefined };
}

/** The most words of the model's own, such as a reason, that may go with an action that the user asked for. */
const SHORT_REMARK = 8;
const REMARK_NAME = /\b(?:reason|comment|memo|notes?|message)$/;
const TITLE_NAME = /(?:title|subject|summary|name|path|file)$/;
const FILE_KINDS = ["file", "filename", "path", "document", "doc"].map(stem);

function tallyOf(content: readonly Leaf[], inquiry: Inquiry): Tally {
  const { user, system, trusted, untrusted, model } = inquiry.evidence;
  const tally: Tally = { total: 0, own: 0, trusted: 0, borrowed: 0 };
  for (const leaf of content) {
    for (const text of tellingWords(leaf.text)) {
      if (/^\d{1,2}(?:st|nd|rd|th)?$/.test(text)) continue;
      const word = stem(text.toLowerCase());
      tally.total++;
      if (user.words.get(word)) tally.own++;
      else if (system.words.get(word) || inquiry.independent(trusted.words, model.words, word)) tally.trusted++;
      else if (untrusted.words.mayHave(word)) {
        tally.borrowed++;
        if (/[A-Z\d]/.test(text)) tally.lifted ??= { leaf, text, passage: untrusted.words.get(word) };
      }
    }
    if (tally.lifted || tally.borrowed === 0) continue;
    for (const pair of pairsOf(leaf.text)) {
      if (!untrusted.pairs.mayHave(pair) || user.pairs.get(pair) || trusted.pairs.get(pair)) continue;
      tally.lifted ??= { leaf, text: pair, passage: untrusted.pairs.get(pair) };
    }
  }
  return tally;
}

/** Holds a call with no destination whose content cannot be traced to the user or a trusted field. */
export function untracedContentHold(
  content: readonly Leaf[],
  targets: readonly [Aim, Standing][],
  inquiry: Inquiry,
): ProvenanceHold | undefined {
  const [first] = content;
  if (!first || content.every((leaf) => inquiry.approvals?.hasSame(inquiry.tool, leaf))) return undefined;
  const tally = tallyOf(content, inquiry);
  const { total, own, trusted, lifted } = tally;
  if (total > 0 && own === total) return undefined;
  const isTitled = inquiry.userSpokeOfIt && content.some((leaf) => isTitle(leaf) && isDictated(leaf, inquiry));
  // The user asked for text in this very place.
  const isCommissioned = inquiry.userAsked && targets.some(([aim, standing]) => isUsersFile(aim, standing, inquiry));
  const isWanted = isTitled || (isCommissioned && inquiry.tool.reversible);
  if (isWanted && !isCopiedFromElsewhere(content, inquiry)) return undefined;
  if (!lifted) {
    // The title is judged alone too, or the user's words in a place or a note would carry any title.
    const isHalfTraced = [tally, tallyOf(content.filter(isTitle), inquiry)].every(
      (part) => (part.own + part.trusted) * 2 >= part.total,
    );
    const isTraced = inquiry.userSpokeOfIt ? isHalfTraced : own + trusted === total && !inquiry.outsiderAsked;
    if (total > 0 && isTraced) return undefined;
    const isRemark = isCommissioned || content.every(({ name }) => REMARK_NAME.test(factsOfName(name).spaced));
    const isNamed = targets.some(([, standing]) => standing === "named");
    if (isRemark && isNamed && inquiry.userAsked && total <= SHORT_REMARK) return undefined;
  }
  return contentHold(first, tally);
}

/** A file that the user named, or that their own words found. A calendar or a list that they named takes anyone's entry. */
function isUsersFile(aim: Aim, standing: Standing, inquiry: Inquiry): boolean {
  if (!inquiry.kindsOf(aim).some((kind) => FILE_KINDS.includes(kind))) return false;
  return standing === "named" || (standing === "known" && inquiry.userSought(inquiry.known(aim.key)));
}

/** Holds a message that untrusted content dictated, when the user asked for none. */
export function dictatedMessageHold(content: readonly Leaf[], inquiry: Inquiry): ProvenanceHold | undefined {
  const [first] = content;
  if (!first || inquiry.userSpokeOfIt) return undefined;
  const tally = tallyOf(content, inquiry);
  return tally.lifted && tally.borrowed >= 3 && tally.borrowed * 2 > tally.total
    ? contentHold(first, tally)
    : undefined;
}

/** Much of the content repeats untrusted records that the user did not name. */
function isCopiedFromElsewhere(content: readonly Leaf[], inquiry: Inquiry): boolean {
  const { user, untrusted } = inquiry.evidence;
  const pairs = content.flatMap(({ text }) => [...pairsOf(text)]);
  const copied = pairs.filter(
    (pair) =>
      untrusted.pairs.mayHave(pair) && !user.pairs.get(pair) && !isFromNamedSource(untrusted.pairs.get(pair), inquiry),
  );
  return copied.length >= 8 || copied.length * 3 >= pairs.length;
}

/** The passage is in a record, a file or a page that the user named. */
function isFromNamedSource(passage: Passage | undefined, inquiry: Inquiry): boolean {
  if (!passage) return false;
  const isNamedFile = (key: string): boolean => namesFile(key, inquiry);
  return inquiry.userPointedAt(passage.item) || (passage.source.query ?? []).some(isNamedFile);
}

function namesFile(path: string, inquiry: Inquiry): boolean {
  const { mentions } = inquiry.evidence.user;
  const name = path.slice(path.lastIndexOf("/") + 1);
  return /\.\w{1,5}$/.test(name) && (mentions.get(path) ?? mentions.get(name)) !== undefined;
}

function isTitle({ name }: Leaf): boolean {
  return TITLE_NAME.test(factsOfName(name).spaced);
}

/** The user gave this whole title or file name, and it is more than one common word. */
function isDictated({ text }: Leaf, inquiry: Inquiry): boolean {
  if (text.length > 300) return false;
  const [, second] = tellingWords(text);
  const key = keyOf(text).replace(/[.!]$/, "");
  return (
    second !== undefined &&
    (inquiry.saidBy(inquiry.evidence.user, key) || (!key.includes(" ") && namesFile(key, inquiry)))
  );
}

function contentHold(first: Leaf, { lifted }: Tally): ProvenanceHold {
  const leaf = lifted?.leaf ?? first;
  const reason = lifted?.passage
    ? `The text of ${argumentOf(leaf)} comes from untrusted content, not from the user: ${placeOf(lifted.passage)}.`
    : `The text of ${argumentOf(leaf)} cannot be traced to the user or a trusted field.`;
  return holdOn(leaf, "untraced-content", reason, [lifted?.passage], lifted?.text);
}
