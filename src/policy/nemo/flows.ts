import type { Rule } from "../../actions/tool.js";
import type { Check, CheckLike, Subject } from "../../core/check.js";
import { toChecks } from "../../core/define-check.js";
import { invalidOption } from "../../core/errors.js";
import { PolicyError } from "../problems.js";
import { suggest } from "../suggest.js";
import { type ActionContext, type ActionFlow, compileAction, readActionFlow } from "./actions.js";
import { spaced } from "./colang.js";
import type { Side } from "./config.js";
import { DETECTOR_RAILS } from "./detector-rails.js";
import { MODEL_RAILS } from "./model-rails.js";
import { type BuiltInRail, evidenceOf, lastUserMessage, type RailParts, type RailUse } from "./rail.js";

const BUILT_IN: ReadonlyMap<string, BuiltInRail> = new Map(Object.entries({ ...MODEL_RAILS, ...DETECTOR_RAILS }));

/** The actions behind the built-in flows. */
export const BUILT_IN_ACTIONS = [
  ...[...BUILT_IN.keys()].map((flow) => flow.replaceAll(" ", "_")),
  "detect_sensitive_data",
  "mask_sensitive_data",
];

/** The gate does this for every call: it refuses unknown tools and bad arguments, and ties each result to its call. */
const DONE_BY_THE_GATE = ["tool call validation", "tool result validation"];

export function readUse(written: string, side: Side): RailUse {
  const name = spaced(written);
  const [flow = "", ...given] = name.split(" $");
  const parameters = Object.fromEntries(given.map((pair) => pair.replaceAll('"', "").split("=", 2)));
  return { name, flow, parameters, side };
}

/** A listed flow as checks: the folder's own definition, else a check of that name in the code, else the built-in. */
export function checksFor(use: RailUse, parts: RailParts): Check[] {
  const { name, flow } = use;
  const defined = definitionOf(use, parts);
  if (defined) return fromColang(use, defined, parts);
  if (Object.hasOwn(parts.code, flow))
    return toChecks(`\`${flow}\``, [parts.code[flow] as CheckLike]).map((check) => ({ ...check, name }));
  return DONE_BY_THE_GATE.includes(flow) ? [] : builtIn(use, parts);
}

/** A listed flow on tool calls, as the rule that it makes for a tool. */
export function toolRuleFor(use: RailUse, parts: RailParts): ((tool: string) => Rule)[] {
  const defined = definitionOf(use, parts);
  if (!defined && DONE_BY_THE_GATE.includes(use.flow)) return [];
  if (!defined)
    throw invalidOption(
      `The flow \`${use.flow}\` is not defined.`,
      "Define it in Colang, with an action that is given `tool_call`.",
    );
  const allows = compileAction(defined, parts.code);
  return [(name) => ({ require: use.name, that: ({ args }) => allows({ tool_call: { name, args } }) })];
}

function definitionOf({ flow }: RailUse, { folder: { colang } }: RailParts): ActionFlow | undefined {
  const [defined, again] = colang.flows.filter(({ name }) => name === flow);
  if (again) throw new PolicyError(again.place, `The flow \`${flow}\` is defined twice.`, "Keep one.");
  return defined && readActionFlow(colang, defined);
}

function builtIn(use: RailUse, parts: RailParts): Check[] {
  const rail = BUILT_IN.get(use.flow);
  if (!rail) {
    const near = suggest(use.flow, [...BUILT_IN.keys(), ...parts.folder.colang.flows.map(({ name }) => name)]);
    const nextStep =
      "Register a check under that name in actions.js or `code`, or see docs/nemo.md for the built-in flows.";
    throw invalidOption(
      `The flow \`${use.flow}\` is not supported.`,
      near.startsWith("Did") ? `${near} ${nextStep}` : nextStep,
    );
  }
  if (rail.side !== use.side)
    throw invalidOption(`\`${use.flow}\` is a rail on ${rail.side}.`, `Move it to rails.${rail.side}.flows.`);
  const stray = Object.keys(use.parameters).find((key) => !rail.parameters?.includes(key));
  if (stray)
    throw invalidOption(`\`${use.flow}\` has no parameter \`${stray}\`.`, suggest(stray, rail.parameters ?? []));
  return rail.build(use, parts);
}

function fromColang(use: RailUse, defined: ActionFlow, parts: RailParts): Check[] {
  const { reply, action, stopsOn } = defined;
  const flow = action.replaceAll("_", " ");
  // Folders often restate a built-in flow to give it a reply of their own.
  if (Object.hasOwn(MODEL_RAILS, flow) && !Object.hasOwn(parts.code, action) && !stopsOn && defined.args.length === 0)
    return builtIn({ ...use, flow }, parts).map((check) => ({ ...check, reply }));
  const allows = compileAction(defined, parts.code);
  const run = async (subject: Subject): Promise<{ action: "block"; reason: string }[]> =>
    (await allows({ ...use.parameters, ...contextOf(subject) }))
      ? []
      : [{ action: "block", reason: `The action \`${action}\` refused the text.` }];
  return [{ name: use.name, run, reply }];
}

function contextOf(subject: Subject): ActionContext {
  const { stage, text, signal } = subject;
  if (stage === "input") return { user_message: text, signal };
  const user_message = lastUserMessage(subject);
  if (stage === "document") return { user_message, relevant_chunks: text, tool_message: text, signal };
  return { user_message, bot_message: text, relevant_chunks: evidenceOf(subject), signal };
}
