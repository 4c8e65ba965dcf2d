import type { Observation } from "../actions/provenance/observation.js";
import { readView } from "../audit/inspection.js";
import type { Session } from "../audit/session.js";
import { GuardError } from "../core/errors.js";
import { type Json, mapText } from "../core/json.js";
import { type Finder, maskJson } from "../core/masking.js";
import { type Screening, UNREAD } from "../core/screen.js";
import { isFailure, type Stage, type Verdict } from "../core/verdict.js";
import type { Recall } from "./history-memory.js";

/** Stands in for text that the checks refused. */
export const WITHHELD = "[Withheld by a safety check.]";

/** The action of the log entry that `taintUnchecked` leaves. */
export const UNCHECKED_READ = "untrusted.read";

/** Changes a screening before it is logged or acted on. */
type Revise = (screening: Screening) => Screening;

const SCHEMA_BOUND = /^(exclusiveM|m)(in|ax)imum$/;

/** Notes that the model has read something that an outsider may have written. */
export function taint(session: Session, text: string, label: string): void {
  const observation: Observation = { kind: "document", text, label };
  session.remember({ observation });
}

/** `taint` for what no other entry of the log shows. A replay finds the text by its place. */
export function taintUnchecked(session: Session, text: string, label: string): void {
  session.log("admin", { label, observation: session.memory.observations.length }, UNCHECKED_READ);
  taint(session, text, label);
}

/** Masks what the document stage would mask, and runs no other check. */
export function maskOnly(recall: Recall, session: Session, text: string): string {
  const { maskers } = recall.engine;
  const find = maskers.inDocument(session.memory.vault, true);
  return maskJson(text, find, (values) => session.placeholders(values, "model")) as string;
}

/** Masks what no model will read, under placeholders that no model can have restored. */
export function maskUnread({ engine, memory, masker }: Recall, value: Json): Json | Promise<Json> {
  const { maskers } = engine;
  if (!maskers.masksAnything) return value;
  const find: Finder = (text) => [...maskers.findAnywhere(text), ...memory.vault.recognise(text, "model")];
  return maskJson(value, find, masker("log"));
}

/**
 * Checks tool data that did not pass through the gate, as an untrusted document. `keep` is given the text for the
 * model, in the session that records it.
 */
export async function screenUngated<T>(
  recall: Recall,
  value: Json,
  label: string,
  keep: (text: string) => T,
): Promise<T> {
  const { screening, sessions } = recall.engine.parts;
  const { present, unread } = await screening.screenResult(await readView(sessions, recall.caller.id), value);
  return recall.write(async (session) => {
    if (unread) taint(session, UNREAD, label);
    else taint(session, typeof value === "string" ? value : JSON.stringify(value), label);
    return keep(await present(session));
  });
}

/**
 * Checks text that is no message of the conversation, such as reasoning or a tool's description. It is logged only
 * if something was found, and what would need a person is withheld instead: nobody could deliver it later.
 */
export async function screenAside(recall: Recall, stage: Stage, text: string, revise?: Revise): Promise<Verdict> {
  const { texts, settings } = recall.engine;
  const { context, spent } = await texts.prepareFrom(recall, stage);
  const found = await settings.screens[stage].run(text, context);
  const screening = revise?.(found) ?? found;
  const verdict: Verdict =
    screening.verdict.action === "review" ? { ...screening.verdict, action: "block" } : screening.verdict;
  if (verdict.findings.length + spent.length === 0) return verdict;
  return recall.write((session) => texts.record(session, stage, { ...screening, verdict }, spent));
}

/** A check that was only down must fail this request, not withhold the text for the rest of the conversation. */
export function assertChecked(verdict: Verdict): Verdict {
  const failed = verdict.findings.find(isFailure);
  if (!failed) return verdict;
  throw new GuardError("CHECK_FAILED", { problem: `The check ${failed.check} failed.`, nextStep: "Try again." });
}

/** `screenAside` for every string in a structure. Gives the same object if all of it passed. */
export async function screenFields(
  recall: Recall,
  stage: Stage,
  value: Json,
  revise?: Revise,
): Promise<{ value: Json; suspect: boolean }> {
  const fields = new Set<string>();
  mapText(value, (text, key) => {
    if (!isBound(text, key)) fields.add(text);
    return text;
  });
  const screen = async (text: string): Promise<Verdict> =>
    assertChecked(await screenAside(recall, stage, text, revise));
  // One reading settles the usual case, in which nothing is found.
  const whole = await screen([...fields].join("\n"));
  if (whole.action === "pass") return { value, suspect: false };
  const checked = new Map<string, string>();
  for (const text of fields) checked.set(text, (await screen(text)).text ?? WITHHELD);
  return {
    value: mapText(value, (text, key) => (isBound(text, key) ? text : (checked.get(text) as string))),
    suspect: whole.findings.some(({ hazard }) => hazard !== "pii" && hazard !== "secret"),
  };
}

/** A schema's limit can look like a phone number, and a provider refuses one that is not a number. */
function isBound(text: string, key = ""): boolean {
  return SCHEMA_BOUND.test(key) && Number.isFinite(Number(text));
}
