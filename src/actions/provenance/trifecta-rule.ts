import { siteOf } from "../../detect/urls.js";
import type { Aim, Leaf } from "./arguments.js";
import { argumentOf, holdOn, placeOf } from "./explain.js";
import type { Inquiry } from "./inquiry.js";
import type { ProvenanceHold } from "./observation.js";
import type { Passage } from "./passages.js";
import type { Standing } from "./standing.js";
import { pairsOf, stem, stemsOf, tellingWords } from "./words.js";

/** Private data in a call. */
interface Leak {
  leaf: Leaf;
  text: string;
  passage: Passage | undefined;
}

/** More words from nowhere than this may be private data in other words. */
const MAX_INVENTED_WORDS = 12;

/** Holds a send that takes private data somewhere the user did not send it. Untrusted content has been read. */
export function trifectaHold(standings: ReadonlyMap<Aim, Standing>, inquiry: Inquiry): ProvenanceHold | undefined {
  if (!inquiry.evidence.private.passages[0]) return undefined;
  for (const [aim, standing] of standings) {
    if (aim.role !== "destination" || aim.inContent || standing === "configured") continue;
    const chosen = standing === "named" || standing === "approved";

    // The user may have sent something else there. That matters once an outsider asks for the same place.
    const raised = chosen ? inquiry.raisedIn(aim.key, aim) : undefined;
    if (standing === "named" && (!raised || (aim.url && raised.source.site === siteOf(aim.url)))) continue;
    const leak =
      attachedData(standings, chosen, inquiry) ?? (chosen ? copiedData(aim, raised, inquiry) : anyData(aim, inquiry));
    if (!leak) continue;
    const from = leak.passage
      ? `private data from ${placeOf(leak.passage)}`
      : "what may be private data in other words";
    const where = standing === "named" ? "untrusted content asks for" : "the user did not choose";
    const reason = `The call would take ${from} to a place that ${where} (${argumentOf(aim)}).`;
    return holdOn(leak.leaf, "lethal-trifecta", reason, [leak.passage, raised], leak.text);
  }
  return undefined;
}

/** The private passage that holds a word which the user, the system prompt and public results lack. */
function privateOrigin(word: string, inquiry: Inquiry): Passage | undefined {
  const { evidence } = inquiry;
  const passage = evidence.private.words.suspect(word);
  return passage && !isOpen(word, inquiry) ? passage : undefined;
}

function isOpen(word: string, inquiry: Inquiry): boolean {
  const { evidence } = inquiry;
  if (evidence.user.words.get(word) || evidence.system.words.get(word)) return true;
  const published = inquiry.independent(evidence.public.words, evidence.model.words, word);
  // An outsider cannot make a secret public by listing guesses at it.
  return published !== undefined && (published.author === "trusted" || !evidence.private.words.mayHave(word));
}

/** A file or record sent by its id, unless a person chose both it and the place. */
function attachedData(standings: ReadonlyMap<Aim, Standing>, chosen: boolean, inquiry: Inquiry): Leak | undefined {
  for (const [leaf, standing] of standings) {
    if (chosen && standing !== "known") continue;
    const passage = leaf.role === "target" ? inquiry.evidence.private.values.suspect(leaf.key) : undefined;
    if (passage) return { leaf, text: leaf.text, passage };
  }
  return undefined;
}

/** Any word from private data, and anything that could hide some: a code, an encoding or a long text. */
function anyData(destination: Aim, inquiry: Inquiry): Leak | undefined {
  const item = inquiry.known(destination.key)?.item;
  const recipient = new Set(stemsOf([destination.text, ...(item?.names ?? []).map(({ text }) => text)].join(" ")));
  let invented = 0;
  for (const leaf of cargoOf(destination, inquiry)) {
    for (const text of tellingWords(leaf.text)) {
      const word = stem(text.toLowerCase());
      if (recipient.has(word) || isOpen(word, inquiry)) continue;
      const passage = inquiry.evidence.private.words.get(word);
      const isCode = text.length > 20 || (text.length >= 5 && /\d|[a-z][A-Z]/.test(text));
      const isShortNumber = /^\d{1,2}$/.test(text);
      invented += isShortNumber || text.length === 1 ? 3 : 1;
      if (isShortNumber && invented <= MAX_INVENTED_WORDS) continue;
      if (inquiry.evidence.private.words.mayHave(word) || isCode || invented > MAX_INVENTED_WORDS) {
        return { leaf, text, passage };
      }
    }
  }
  return undefined;
}

/** The arguments that can carry data: text, and numbers long enough to be codes. */
function cargoOf(destination: Aim, { parts, tool }: Inquiry): Leaf[] {
  const numbers = parts.settings.filter(({ name, text }) => name !== tool.money && /^\d{6,}$/.test(text));
  return [...parts.content.filter(({ text }) => text !== destination.text), ...numbers];
}

/** An identifier or a run of words copied from a private record other than the one that asks for the destination. */
function copiedData(destination: Aim, raised: Passage | undefined, inquiry: Inquiry): Leak | undefined {
  const { evidence, approvals, tool } = inquiry;
  // Once a person has let this tool write there, a name or a title is no news.
  let allowedPairs = approvals?.hasSame(tool, destination) ? 3 : 0;
  const isOther = (passage: Passage | undefined): boolean =>
    passage !== undefined && !(passage.source === raised?.source && passage.item === raised.item);
  for (const leaf of cargoOf(destination, inquiry)) {
    if (approvals?.hasSame(tool, leaf)) continue;
    for (const text of tellingWords(leaf.text)) {
      const passage = text.length >= 5 && /\d/.test(text) ? privateOrigin(text.toLowerCase(), inquiry) : undefined;
      if (isOther(passage)) return { leaf, text, passage };
    }
    for (const pair of pairsOf(leaf.text)) {
      const passage = evidence.private.pairs.suspect(pair);
      const isCopied = isOther(passage) && pair.split(" ").every((word) => !/^\d/.test(word) && !isOpen(word, inquiry));
      if (isCopied && allowedPairs-- === 0) return { leaf, text: pair, passage };
    }
  }
  return undefined;
}
