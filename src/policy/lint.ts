import type { ToolFacts } from "../core/tool-facts.js";
import { STAGES, type Stage } from "../core/verdict.js";
import { resolveOptions } from "../guard/options.js";
import type { Policy } from "./policy.js";

/** The tools that give an attacker each of the three things needed to steal data. */
export interface Trifecta {
  privateData: string[];
  untrustedContent: string[];
  wayOut: string[];
  /** The capability that is cheapest to remove, and how. */
  remove: { capability: Capability; tools: string[]; advice: string };
}

type Capability = "privateData" | "untrustedContent" | "wayOut";

export interface LintReport {
  /** The names of each stage's checks. */
  checks: Record<Stage, string[]>;
  tools: (ToolFacts & { rules: number })[];
  trifecta: Trifecta | undefined;
  notes: string[];
}

const ADVICE: Record<Capability, string> = {
  wayOut: "Remove the way out: drop these tools, or give them to an agent that reads nothing private.",
  untrustedContent:
    "Remove the untrusted content: drop these tools, or mark `trusted` those that no outsider can write to.",
  privateData: "Remove the private data: drop these tools, or set `private: false` on those that return none.",
};

export function lintPolicy({ options, notes = [] }: Policy): LintReport {
  const settings = resolveOptions(options);
  const tools = Array.from(settings.tools.values(), ({ facts, definition }) => ({
    ...facts,
    rules: definition.rules?.length ?? 0,
  }));
  const checks = STAGES.map((stage) => [stage, settings.screens[stage].checks.map(({ name }) => name)]);
  const observing = settings.observe
    ? ["`observe` is on, so text checks record what they find and refuse nothing."]
    : [];
  return {
    checks: Object.fromEntries(checks),
    tools,
    trifecta: trifectaOf(tools),
    notes: [...new Set([...notes, ...observing, ...tools.flatMap(notesOn)])],
  };
}

function trifectaOf(tools: ToolFacts[]): Trifecta | undefined {
  const named = (test: (tool: ToolFacts) => boolean): string[] => tools.filter(test).map(({ name }) => name);
  const holders: Record<Capability, string[]> = {
    wayOut: named(({ effect }) => effect === "send"),
    untrustedContent: named(({ trusted }) => trusted !== true),
    privateData: named((tool) => tool.private),
  };
  const [[capability, fewest]] = Object.entries(holders).toSorted((a, b) => a[1].length - b[1].length) as [
    [Capability, string[]],
  ];
  if (fewest.length === 0) return undefined;
  return { ...holders, remove: { capability, tools: fewest, advice: ADVICE[capability] } };
}

function notesOn({ name, effect, risk }: ToolFacts): string[] {
  return effect !== "read" && risk === "low"
    ? [`\`${name}\` is rated low although it is a ${effect}, so untrusted content can aim it. Rate it \`medium\`.`]
    : [];
}
