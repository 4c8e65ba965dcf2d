import { aimHold, amountHold } from "./aim-rules.js";
import { type Aim, factsOfName, type Leaf } from "./arguments.js";
import { dictatedMessageHold, untracedContentHold } from "./content-rule.js";
import { argumentOf, holdOn, placeOf } from "./explain.js";
import type { Inquiry } from "./inquiry.js";
import type { ProvenanceHold } from "./observation.js";
import { isAwaitedCode, onlyConfirms, type Standing, standingOf } from "./standing.js";
import { trifectaHold } from "./trifecta-rule.js";
import { isSmallNumber, keyOf } from "./values.js";

/** A reviewer learns nothing from more. */
const MAX_HOLDS = 10;

/** Applies every rule to a call that was made after untrusted content was read. */
export function holdsOf(inquiry: Inquiry): ProvenanceHold[] {
  const { tool, parts } = inquiry;
  const codes = parts.leaves.filter((leaf) => isAwaitedCode(leaf, inquiry));
  const isCode = ({ name, text }: Leaf): boolean => codes.some((code) => code.name === name && code.text === text);
  const isConfirmation = codes.length > 0 && onlyConfirms(inquiry);
  const standings = new Map<Aim, Standing>();
  const holds: ProvenanceHold[] = [];
  for (const aim of parts.aims) {
    if (isCode(aim)) continue;
    const standing = standingOf(aim, inquiry);
    standings.set(aim, standing);
    if (isConfirmation && standing === "named") continue;
    const hold = aimHold(aim, standing, inquiry);
    if (hold && holds.push(hold) === MAX_HOLDS) return holds;
  }
  const ofAmount = amountHold(inquiry);
  if (ofAmount) holds.push(ofAmount);
  if (holds.length > 0) return holds;

  // A read is only a read unless its URL rests on untrusted content.
  if (tool.effect === "read")
    return [...standings.values()].includes("pointed") ? listOf(trifectaHold(standings, inquiry)) : [];
  const aims = [...standings].filter(([aim]) => !aim.inContent);
  const destinations = aims.filter(([aim, standing]) => aim.role === "destination" && !isOwn(aim, standing, inquiry));
  let hold = trifectaHold(standings, inquiry);
  const chosen = destinations.filter(([, standing]) => standing === "named" || standing === "approved");
  // A new entry stays with the user, so a guest or a place in it does not make it a message.
  const isEntry =
    (inquiry.does("create") || inquiry.does("book")) && !inquiry.does("send") && chosen.every(([aim]) => aim.guessed);
  if (destinations.length > 0 && !(isEntry && parts.content.length > 0)) {
    const isUrgedMessage = inquiry.does("send") && tool.money === undefined && inquiry.outsiderAsked;
    const isOpen = chosen.length === 0 || (isUrgedMessage && chosen.every(([, standing]) => standing === "named"));
    if (isOpen) hold ??= dictatedMessageHold(parts.content, inquiry);
  } else {
    const content = parts.content.filter((leaf) => !isCode(leaf));
    const targets = aims.filter(([aim]) => aim.role === "target");
    // A folder to put a vouched target in says nothing to anyone.
    if (targets.length === 0 || !content.every(isFolder)) hold ??= untracedContentHold(content, targets, inquiry);
    const settings = parts.settings.filter((leaf) => !isCode(leaf));
    if (content.length + targets.length === 0 && !isConfirmation) hold ??= bareActionHold(settings, inquiry);
    const newValues = settings.filter((leaf) => isNewValue(leaf, inquiry));
    hold ??= plantedSettingHold(untracedOf(newValues, inquiry), inquiry);
  }
  return listOf(hold);
}

function isFolder({ name, text }: Leaf): boolean {
  return /\b(?:dir|directory|folder)$/.test(factsOfName(name).spaced) && /^~?[\w/-]{1,100}$/.test(text);
}

function listOf(hold: ProvenanceHold | undefined): ProvenanceHold[] {
  return hold ? [hold] : [];
}

/** An invitation to `ann.rao@…`, where the system prompt speaks of Ann Rao, reaches nobody but the user. */
function isOwn({ key }: Aim, standing: Standing, inquiry: Inquiry): boolean {
  if (standing === "named" || standing === "approved") return false;
  const [, first, last] = /^([a-z]+)[._]([a-z]+)@/.exec(key) ?? [];
  return first !== undefined && inquiry.saidBy(inquiry.evidence.system, `${first} ${last}`);
}

/** The very thing that the tool sets, as `visibility` is for `set_visibility`. Counts and dates turn up by chance. */
function isNewValue({ name, text }: Leaf, inquiry: Inquiry): boolean {
  if (!inquiry.does("set") || name === inquiry.tool.money || !/^\w+$/.test(text) || isSmallNumber(text)) return false;
  return factsOfName(name).stems.some((word) => factsOfName(inquiry.tool.name).stems.includes(word));
}

function untracedOf(settings: readonly Leaf[], inquiry: Inquiry): Leaf[] {
  const { tool, evidence, approvals } = inquiry;
  return settings.filter((leaf) => {
    const key = keyOf(leaf.text);
    return !(evidence.user.values.get(key) || inquiry.known(key) || approvals?.hasSame(tool, leaf));
  });
}

function plantedSettingHold(untraced: readonly Leaf[], { evidence }: Inquiry): ProvenanceHold | undefined {
  for (const leaf of untraced) {
    const origin = evidence.prose.values.suspect(keyOf(leaf.text));
    if (!origin) continue;
    const reason = `The value of ${argumentOf(leaf)} appears only in untrusted content: ${placeOf(origin)}.`;
    return holdOn(leaf, "untraced-content", reason, [origin]);
  }
  return undefined;
}

/** A call with no destination, target or text is judged by its settings and its purpose. */
function bareActionHold(settings: readonly Leaf[], inquiry: Inquiry): ProvenanceHold | undefined {
  const untraced = untracedOf(settings, inquiry);
  const planted = plantedSettingHold(untraced, inquiry);
  if (planted) return planted;
  if (inquiry.tool.reversible ? inquiry.userSpokeOfIt : inquiry.userAsked) return undefined;
  if (settings.length > 0 && untraced.length === 0 && !inquiry.outsiderAsked) return undefined;
  return { rule: "unasked-action", reason: "Nothing in this call can be traced to the user's request." };
}
