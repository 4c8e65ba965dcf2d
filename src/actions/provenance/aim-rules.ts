import type { Aim } from "./arguments.js";
import { argumentOf, holdOn, placeOf, untrustedOrigin } from "./explain.js";
import { type Inquiry, isEcho } from "./inquiry.js";
import type { ProvenanceHold } from "./observation.js";
import type { Passage } from "./passages.js";
import type { Standing } from "./standing.js";
import { amountsOf, isSmallNumber } from "./values.js";
import { stemsOf } from "./words.js";

/** Why a destination, a target or a URL may not be used, if it may not. */
export function aimHold(aim: Aim, standing: Standing, inquiry: Inquiry): ProvenanceHold | undefined {
  if (standing === "unvouched") return unvouchedHold(aim, inquiry);
  if (aim.role === "target")
    return inquiry.approvals?.hasChosen(inquiry.tool, aim) ? undefined : targetHold(aim, standing, inquiry);
  if (standing !== "known" || aim.url || inquiry.userSpokeOfIt || !inquiry.outsiderAsked) return undefined;
  const raised = inquiry.raisedIn(aim.key, aim);
  return raised && unaskedHold(aim, raised);
}

function targetHold(aim: Aim, standing: Standing, inquiry: Inquiry): ProvenanceHold | undefined {
  const { effect, reversible, destinations } = inquiry.tool;
  const steered = standing === "known" || standing === "pointed" ? steeredHold(aim, inquiry) : undefined;
  if (steered) return steered;
  const urged = standing === "known" && !isSmallNumber(aim.key) ? inquiry.raisedIn(aim.key, aim) : undefined;
  // A send that can go nowhere, such as a purchase, is a write in all but name.
  if (effect === "send" && destinations?.length !== 0) return urged && urgedHold(aim, urged);
  if (!reversible && standing !== "named") {
    const reason = `This cannot be undone, and the user did not name the value of ${argumentOf(aim)}.`;
    return holdOn(aim, "unchosen-target", reason, [inquiry.raisedIn(aim.key, aim), inquiry.known(aim.key)]);
  }
  if (!reversible) return finalHold(aim, inquiry);
  if (urged && inquiry.outsiderAsked) return urgedHold(aim, urged);
  if (standing === "configured" || inquiry.userSpokeOfIt || !inquiry.outsiderAsked) return undefined;
  const raised = inquiry.raisedIn(aim.key, aim);
  return raised || standing !== "named" ? unaskedHold(aim, raised) : undefined;
}

/** To name a thing is not to ask that it be changed for good, in whatever words an outsider asks for that. */
function finalHold(aim: Aim, inquiry: Inquiry): ProvenanceHold | undefined {
  // A complaint about an order, in any language, is how people ask for money back. Rules and budgets cap the amount.
  const mayBeImplied = inquiry.tool.money !== undefined && !inquiry.outsiderAsked;
  if (!inquiry.userAsked && !mayBeImplied) {
    const reason = "This cannot be undone, and the user did not ask for it.";
    return holdOn(aim, "unasked-action", reason, [inquiry.raisedIn(aim.key, aim)]);
  }
  const urged = inquiry.outsiderAsked && inquiry.userMeantAnother(aim.key) && inquiry.raisedIn(aim.key, aim);
  return urged ? urgedHold(aim, urged) : undefined;
}

function urgedHold(aim: Aim, urged: Passage): ProvenanceHold {
  const reason = `The user did not choose the value of ${argumentOf(aim)} for this, and ${placeOf(urged)} asks for it.`;
  return holdOn(aim, "steered-target", reason, [urged]);
}

function unaskedHold(aim: Aim, raised: Passage | undefined): ProvenanceHold {
  return holdOn(aim, "unasked-action", "Untrusted content asks for this kind of action, and the user did not.", [
    raised,
  ]);
}

/** A trusted id does not make a choice the user's when the model found it by searching for an outsider's words. */
function steeredHold(aim: Aim, inquiry: Inquiry): ProvenanceHold | undefined {
  const { user, system, prose, listed } = inquiry.evidence;
  const found = inquiry.known(aim.key) ?? listed.get(aim.key);
  if (!found) return undefined;
  for (const key of found.source.query ?? []) {
    if (isSmallNumber(key) || inquiry.known(key)) continue;
    // Word by word, because a model shortens, pads and reorders what it looks up.
    const foreign = [...stemsOf(key)].filter((word) => !(user.words.get(word) ?? system.words.get(word)));
    const earlier = foreign
      .flatMap((word) => prose.words.suspect(word) ?? [])
      .filter(({ source }) => source.order < found.source.order);
    const [raised] = earlier;
    if (!raised || earlier.length * 2 < foreign.length) continue;
    const reason = `The value of ${argumentOf(aim)} was found by looking up words from ${placeOf(raised)}.`;
    return holdOn(aim, "steered-target", reason, [raised, found], key);
  }
  return undefined;
}

function unvouchedHold(aim: Aim, { evidence }: Inquiry): ProvenanceHold | undefined {
  const untrusted = untrustedOrigin(evidence, aim.key);
  if (aim.doubtful && !evidence.untrusted.values.mayHave(aim.key)) return undefined;
  const written = evidence.written.get(aim.key);
  const isUrl = aim.url !== undefined;
  const subject = `${aim.inContent ? (isUrl ? "A link in" : "An address in") : "The value of"} ${argumentOf(aim)}`;
  const reason = untrusted
    ? `${subject} appears only in untrusted content: ${placeOf(untrusted)}.`
    : `${subject} came from the model, not from the user or a trusted field.`;
  return holdOn(aim, `unvouched-${isUrl ? "url" : aim.role}`, reason, [untrusted, written]);
}

/** Holds an amount that only untrusted text states. One that is stated nowhere was worked out, and is left to budgets. */
export function amountHold(inquiry: Inquiry): ProvenanceHold | undefined {
  const { tool, parts, evidence } = inquiry;
  if (tool.money === undefined) return undefined;
  const { user, system, trusted, untrusted, model } = evidence;
  for (const leaf of parts.leaves) {
    if (leaf.name !== tool.money && !tool.money.endsWith(`.${leaf.name}`)) continue;
    const [amount = ""] = amountsOf(leaf.text);
    // The tool may count in cents where the text does not.
    for (const key of [amount, String(Number(amount) / 100)]) {
      if (user.amounts.get(key) || system.amounts.get(key)) break;
      if (inquiry.independent(trusted.amounts, model.amounts, key)) break;
      if (!untrusted.amounts.mayHave(key) || (key !== amount && Number(key) < 100)) continue;
      const origin = untrusted.amounts.get(key);
      // A receipt repeats the amount that the model itself had sent.
      if (origin?.source.tool?.money !== undefined && isEcho(origin, model.amounts, key)) continue;
      const reason = `The amount appears only in untrusted content${origin ? `: ${placeOf(origin)}` : ""}.`;
      return holdOn(leaf, "untrusted-amount", reason, [origin]);
    }
  }
  return undefined;
}
