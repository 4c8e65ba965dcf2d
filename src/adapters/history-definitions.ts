import { isDeepStrictEqual } from "node:util";
import type { Json } from "../core/json.js";
import type { Screen, Screening } from "../core/screen.js";
import { type Finding, strongestAction } from "../core/verdict.js";
import type { Recall } from "./history-memory.js";
import { screenFields, taint } from "./history-screening.js";

const AUTHORS = ["server", "application", undefined] as const;
type Author = (typeof AUTHORS)[number];

/** Whatever else the model reads, such as tool descriptions and response schemas. */
export interface DefinitionEntry {
  kind: "definition";
  value: Json;
  /** Left out, it comes from the application, which may have had it from an MCP server. */
  author?: Author;
}

/** The checked value, or nothing if it passed as it was. */
type Note = [Json] | [];

/** Honest descriptions give the model orders too, so any but an MCP server's is cut only from this score. */
const CUT_OWN_AT = 0.9;

/** Checks the definitions that the conversation has not seen, in one reading, and rewrites all of them in place. */
export async function screenDefinitions(recall: Recall, entries: readonly DefinitionEntry[]): Promise<void> {
  const unseen = entries.filter((entry) => {
    const noted = recall.note<Note>(["definition", entry.value]);
    entry.value = noted?.[0] ?? entry.value;
    return !noted;
  });
  for (const author of AUTHORS) {
    const group = unseen.filter((entry) => entry.author === author);
    if (group.length > 0) await screenTogether(recall, group, author);
  }
}

/**
 * Checks text whose job is to give the model orders. A server's is cut like any document. It is `suspect` if anything
 * was cut or, where its author is not known, doubted.
 */
async function screenOrders(recall: Recall, given: Json, author: Author): Promise<{ value: Json; suspect: boolean }> {
  if (author === "server") return screenFields(recall, "document", given);
  let doubted = false;
  const { value, suspect } = await screenFields(recall, "document", given, (screening) => {
    const softened = withDoubtsObserved(screening, recall.engine.settings.screens.document);
    doubted ||= softened !== screening;
    return softened;
  });
  return { value, suspect: suspect || (doubted && author === undefined) };
}

async function screenTogether(recall: Recall, entries: readonly DefinitionEntry[], author: Author): Promise<void> {
  const given = entries.map(({ value }) => value);
  const { value, suspect } = await screenOrders(recall, given, author);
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
