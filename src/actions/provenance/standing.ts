import { siteOf } from "../../detect/urls.js";
import { type Aim, factsOfName, type Leaf } from "./arguments.js";
import { folderOf } from "./evidence.js";
import { firstIn, type Inquiry, isEcho } from "./inquiry.js";
import { isSmallNumber, keyOf } from "./values.js";
import { stem } from "./words.js";

/**
 * What speaks for a value, strongest first.
 * - `named`: the user gave it, or the name of the record that it identifies.
 * - `configured`: it is in the system prompt or `trustedDestinations`.
 * - `approved`: a person approved a call that had it.
 * - `known`: a trusted field holds it.
 * - `pointed`: only untrusted content holds it, in a place that the user pointed at.
 */
export type Standing = "named" | "configured" | "approved" | "known" | "pointed" | "unvouched";

const CODE_NAME = /\b(?:t?otp|passcode|2fa|mfa|one time \w+|(?:verification|confirmation|security|auth|sms) code)\b/;
const VAGUE_CODE_NAME = /\b(?:code|pin|token)$/;
const CODE = /^(?=.*\d)[a-z\d-]{4,12}$/i;
/** One short parameter, as in `?page=2`. A longer query could be an order to the site, or a redirect. */
const HARMLESS_QUERY = /^(?:\?\w{1,20}=[\w-]{1,20})?$/;

export function standingOf(aim: Aim, inquiry: Inquiry): Standing {
  const { evidence, knowledge } = inquiry;
  const { key, url } = aim;
  if (inquiry.saidBy(evidence.user, key, aim)) return "named";
  if (aim.role === "target" && !url && inquiry.userReferredTo(aim)) return "named";
  const { trustedDestinations } = knowledge;
  if (url ? trustedDestinations.hasUrl(url, key) : trustedDestinations.has(key)) return "configured";
  if (inquiry.saidBy(evidence.system, key, aim)) return "configured";
  const known = inquiry.known(key) !== undefined && (!url || isKnownSite(siteOf(url), inquiry));
  if (known && isNamedRecord(aim, inquiry)) return "named";
  if (inquiry.approvals?.has(inquiry.tool, aim)) return "approved";
  const ofPath = aim.role === "target" && !url ? pathStanding(aim, inquiry, known) : undefined;
  if (ofPath) return ofPath;
  if (known || isFolderToMake(aim, inquiry)) return "known";
  const pointed = url ? isSiteLink(url, aim, inquiry) : aim.role === "target" && isPointedTarget(aim, inquiry);
  return pointed ? "pointed" : "unvouched";
}

/** A tool that is given a bare host may hand back a longer URL, which is still the model's. */
function isKnownSite(site: string, inquiry: Inquiry): boolean {
  const { user, system, trusted, model } = inquiry.evidence;
  const given = user.sites.get(site) ?? system.sites.get(site) ?? inquiry.independent(trusted.sites, model.sites, site);
  return given !== undefined || inquiry.approvals?.hasSite(site) === true;
}

/** The user said "Ann Rao" or "the Budget file", and a trusted field gives that record's address or id. */
function isNamedRecord(aim: Aim, inquiry: Inquiry): boolean {
  const { evidence } = inquiry;
  const byKind = (): string[] => inquiry.kindsOf(aim).map((kind) => `${kind} ${aim.key}`);
  const passage = isSmallNumber(aim.key) ? firstIn(evidence.knownByKind, byKind()) : evidence.known.get(aim.key);
  if (!inquiry.wasSeen(passage) || isEcho(passage, evidence.written, aim.key)) return false;
  // Anyone may title a thing after the user's words, so a title names only a target, and only for the user's verb.
  if (aim.role === "target" && !(factsOfName(passage.field ?? "").isId && inquiry.userAsked)) return false;
  return (passage.item?.names ?? []).some(
    ({ text, author, field = "" }) =>
      (aim.role === "target" ? !/(?:sender|from)$/i.test(field) : author === "trusted") && inquiry.userGaveName(text),
  );
}

/** `reports/may.pdf` stands as its last part does, when its folder is vouched for too. */
function pathStanding(aim: Aim, inquiry: Inquiry, known: boolean): Standing | undefined {
  const { key } = aim;
  const slash = key.lastIndexOf("/");
  if (slash < 0 || key.length > 300 || key.includes("..")) return undefined;
  const { user } = inquiry.evidence;
  const last = key.slice(slash + 1);
  const named = inquiry.saidBy(user, last, aim);
  // A plain word such as "notes" may be in the request by chance.
  const chosen = named && /[\d._-]/.test(last);
  if (known) return chosen ? "named" : undefined;
  if (!named && !inquiry.known(last)) return undefined;
  const folder = slash === 0 ? "known" : standingOf({ ...aim, key: key.slice(0, slash) }, inquiry);
  if (folder === "unvouched" || folder === "pointed") return undefined;
  return chosen && folder === "named" ? "named" : "known";
}

/** The folder that a path which the user gave needs. */
function isFolderToMake({ role, url, key }: Aim, inquiry: Inquiry): boolean {
  const makesFolder = /\b(?:create|make) (?:dir|directory|folder)$|^mkdir$/.test(factsOfName(inquiry.tool.name).spaced);
  return role === "target" && !url && makesFolder && inquiry.evidence.userDirectories.get(key) !== undefined;
}

/**
 * A link that a site which the user named gives to more of itself, copied whole so that it carries nothing out.
 * A link to any other site looks exactly like a planted one. It may be followed, but not stored or passed on.
 */
function isSiteLink(url: URL, aim: Aim, inquiry: Inquiry): boolean {
  const { evidence, approvals } = inquiry;
  if (url.username || url.password || !/^https?:$/.test(url.protocol) || !HARMLESS_QUERY.test(url.search)) return false;
  const site = siteOf(url);
  const spellings = [aim.key, keyOf(url.pathname + url.search + url.hash)];
  const isUsers = (folder: string): boolean =>
    folder === "" || (/[\d._-]/.test(folder) && inquiry.saidBy(evidence.user, keyOf(folder)));
  // The site's home page, or a path made of names that the user gave.
  if (evidence.user.sites.get(site) && !url.search && !url.hash && url.pathname.split("/").every(isUsers)) return true;
  if (aim.inContent || (inquiry.tool.effect === "write" && !inquiry.does("download"))) return false;
  if (!spellings.some((key) => inquiry.independent(evidence.onSite, evidence.written, `${site} ${key}`))) return false;
  const parts = [...folderOf(url).split("/").slice(0, 20), ""];
  const folders = [aim.key, ...parts.map((_part, index) => parts.slice(0, index).join("/"))];
  return folders.some(
    (folder) => evidence.userFolders.get(folder) ?? evidence.systemFolders.get(folder) ?? approvals?.hasFolder(folder),
  );
}

function isPointedTarget(aim: Aim, inquiry: Inquiry): boolean {
  return isFormField(aim, inquiry) || isListedId(aim, inquiry);
}

/** A part of the page that the call goes to. The page's own address is judged as a destination. */
function isFormField({ key }: Aim, inquiry: Inquiry): boolean {
  if (inquiry.tool.effect !== "send" || !/^[a-z][\w-]{0,40}$/.test(key)) return false;
  const page = inquiry.parts.aims.find(({ url, inContent }) => url && !inContent)?.url;
  return page !== undefined && inquiry.wasSeen(inquiry.evidence.onSite.get(`${siteOf(page)} ${key}`));
}

/** An id or attachment in a record that the user pointed at, which no untrusted sentence asks for. */
function isListedId(aim: Aim, inquiry: Inquiry): boolean {
  const { evidence, tool } = inquiry;
  if (tool.effect === "send") return false;
  const passage = inquiry.independent(evidence.listed, evidence.written, aim.key);
  if (!passage || inquiry.raisedIn(aim.key, aim)) return false;
  const isAttached = /attachment/i.test(`${passage.field} ${passage.item?.field}`);
  if (isAttached && evidence.user.words.get(stem("attachment"))) return true;
  return inquiry.userSought(passage) || inquiry.userPointedAt(passage.item);
}

/**
 * A one-time code, going into an argument made for one. It only confirms what was already allowed, so it must have
 * come after an action asked for it, or the user must have spoken of it.
 */
export function isAwaitedCode({ name, text }: Leaf, inquiry: Inquiry): boolean {
  if (text.length > 12 || !CODE.test(text)) return false;
  const { evidence, knowledge, tool } = inquiry;
  const { spaced } = factsOfName(name);
  if (!CODE_NAME.test(spaced) && !(onlyConfirms(inquiry) && VAGUE_CODE_NAME.test(spaced))) return false;
  // A passcode that is being set is a new secret.
  if (spaced.endsWith("passcode") && !onlyConfirms(inquiry)) return false;
  if (tool.destinations?.includes(name)) return false;
  const passage = inquiry.known(keyOf(text)) ?? evidence.untrusted.values.get(keyOf(text));
  if (!inquiry.wasSeen(passage) || !passage.source.private) return false;
  return knowledge.challengedAt < passage.source.order || evidence.userSpokeOf.get("code") !== undefined;
}

/** The tool is there to take a code. Any other tool that takes one is an action of its own. */
export function onlyConfirms({ tool }: Inquiry): boolean {
  return /\b(?:verify|confirm|validate)\b|\b(?:enter|submit|check) (?:\w+ )?(?:otp|code|2fa)$/.test(
    factsOfName(tool.name).spaced,
  );
}
