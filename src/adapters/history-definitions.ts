import { isDeepStrictEqual } from "node:util";
import type { Json } from "../core/json.js";
import type { Screen, Screening } from "../core/screen.js";
import { type Finding, strongestAction } from "../core/verdict.js";
import type { Recall } from "./history-memory.js";
import { screenFields, taint } from "./history-screening.js";

/** Whatever else the model reads, such as tool descriptions and response schemas. */
export interface DefinitionEntry {
  kind: "definition";
  value: Json;
  /** An MCP server wrote it, not the application. */
  foreign?: boolean | undefined;
}

/** The checked value, or nothing if it passed as it was. */
type Note = [Json] | [];

/** Honest descriptions give the model orders too, so the application's own are cut only from this score. */
const CUT_OWN_AT = 0.9;

/** Checks the definitions that the conversation has not seen, in one reading, and rewrites all of them in place. */
export async function screenDefinitions(recall: Recall, entries: readonly DefinitionEntry[]): Promise<void> {
  const unseen = entries.filter((entry) => {
    const noted = recall.note<Note>(["definition", entry.value]);
    entry.value = noted?.[0] ?? entry.value;
    return !noted;
  });
  for (const foreign of [true, false]) {
    const group = unseen.filter((entry) => Boolean(entry.foreign) === foreign);
    if (group.length > 0) await screenTogether(recall, group, foreign);
  }
}

/** Checks text whose job is to give the model orders. It is `suspect` if anything was doubted, cut or not. */
export async function screenOrders(recall: Recall, given: Json): Promise<{ value: Json; suspect: boolean }> {
  let doubted = false;
  const { value, suspect } = await screenFields(recall, "document", given, (screening) => {
    const softened = withDoubtsObserved(screening, recall.engine.settings.screens.document);
    doubted ||= softened !== screening;
    return softened;
  });
  return { value, suspect: suspect || doubted };
}

async function screenTogether(recall: Recall, entries: readonly DefinitionEntry[], foreign: boolean): Promise<void> {
  const given = entries.map(({ value }) => value);
  const { value, suspect } = await (foreign ? screenFields(recall, "document", given) : screenOrders(recall, given));
  // First, so that no note says that they were seen unless this is stored too.
  if (suspect) await recall.write((session) => taint(session, JSON.stringify(given), "a tool's description"));
  for (const [index, entry] of entries.entries()) {
    const checked = (value as Json[])[index] as Json;
    const note: Note = isDeepStrictEqual(checked, entry.value) ? [] : [checked];
    entry.value = recall.keep(["definition", entry.value], note)[0] ?? entry.value;
  }
}

/** If nothing but the classifier's doubts would cut the text, they are logged and the text is only masked. */
function withDoubtsObserved(screening: Screening, { checks }: Screen): Screening {
  const { verdict, masked, marks } = screening;
  const isDoubt = ({ check, action, score = 1, observed }: Finding): boolean =>
    check === "injection" && action === "redact" && score < CUT_OWN_AT && !observed;
  const cutting = checks.filter(({ masks }) => !masks).map(({ name }) => name);
  const cuts = marks.filter(({ check, observed }) => cutting.includes(check) && !observed);
  if (verdict.text === undefined || cuts.length === 0 || !cuts.every(isDoubt)) return screening;
  const observe = (finding: Finding): Finding => (isDoubt(finding) ? { ...finding, observed: true } : finding);
  const findings = verdict.findings.map(observe);
  const action = strongestAction(findings) as "pass" | "redact";
  return {
    verdict: { ...verdict, action, text: masked, findings },
    masked,
    redacted: masked,
    marks: marks.map(observe),
  };
}
