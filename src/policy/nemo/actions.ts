import { basename, relative } from "node:path";
import type { Code } from "../code.js";
import { type Place, PolicyError } from "../problems.js";
import { readPolicyText } from "../yaml-file.js";
import { type Colang, type Flow, intentOf, replyFor, type Statement, unsupportedLine } from "./colang.js";
import type { NemoFolder } from "./folder.js";

/** What an action is told, under NeMo's names, with the arguments that its flow passes. Text is already masked. */
export interface ActionContext {
  user_message?: string;
  bot_message?: string;
  relevant_chunks?: string;
  tool_message?: string;
  /** The call that a tool rail judges, with its real arguments. */
  tool_call?: { name: string; args: Record<string, unknown> };
  signal?: AbortSignal;
  [argument: string]: unknown;
}

/** What `execute` calls in a flow. Anything but true or false blocks. */
export type Action = (context: ActionContext) => boolean | Promise<boolean>;

/** A flow that runs one action and stops on its answer. */
export interface ActionFlow {
  action: string;
  place: Place;
  /** Each argument's value, or the name of the variable that it is. */
  args: { name: string; variable?: string; value?: unknown }[];
  /** The answer on which the flow stops. */
  stopsOn: boolean;
  reply: string | undefined;
}

const SHAPE =
  "A rail's flow is `$x = execute action`, `if $x` or `if not $x`, then `bot` steps and `stop`. " +
  "For anything else, remove the flow and register a check under its name.";
const EXECUTE = /^\$(\w+)\s*=\s*execute\s+(\w[\w ]*)(?:\((.*)\))?$/;
const CONDITION = /^if\s+(not\s+)?\$(\w+)(\.is_blocked)?:?$/;
const ARGUMENT =
  /^(\w+)\s*=\s*(?:\$(user_message|bot_message|relevant_chunks|tool_message)|"([^"\\]*)"|(-?\d+(?:\.\d+)?)|(True|False))$/;

export function readActionFlow(colang: Colang, { body, place }: Flow): ActionFlow {
  const [call, condition, ...branch] = body;
  if (!call) throw new PolicyError(place, "This flow is empty.", SHAPE);
  const [, variable, action, args = ""] = EXECUTE.exec(call.text) ?? [];
  if (!action || !condition) throw unsupportedLine(call, SHAPE);
  const [, negated, tested, blocked] = CONDITION.exec(condition.text) ?? [];
  if (tested !== variable) throw unsupportedLine(condition, SHAPE);
  const replies = branch.map((step, index) => {
    const intent = intentOf(step, "bot");
    const fits = index === branch.length - 1 ? step.text === "stop" : intent !== undefined;
    if (!fits || step.indent <= condition.indent) throw unsupportedLine(step, SHAPE);
    return intent && replyFor(colang, intent);
  });
  if (branch.length === 0) throw unsupportedLine(condition, SHAPE);
  return {
    action: action.trim().replaceAll(" ", "_"),
    place: call.place,
    args: (args.match(/(?:"[^"]*"|[^,])+/g) ?? []).map((argument) => readArgument(argument.trim(), call)),
    // An action that is tested with `.is_blocked` says whether the text is allowed.
    stopsOn: Boolean(negated) === Boolean(blocked),
    reply: replies.filter(Boolean).join("\n") || undefined,
  };
}

function readArgument(text: string, call: Statement): ActionFlow["args"][number] {
  const [, name, variable, string, number, flag] = ARGUMENT.exec(text) ?? [];
  if (!name) throw unsupportedLine(call, "Pass each argument by name: text, a number, True, False or a message.");
  return { name, variable, value: string ?? (number === undefined ? flag === "True" : Number(number)) };
}

/** Whether the flow lets this through. */
export function compileAction(flow: ActionFlow, code: Code): (context: ActionContext) => Promise<boolean> {
  const action = Object.hasOwn(code, flow.action) ? code[flow.action] : undefined;
  if (typeof action !== "function")
    throw new PolicyError(flow.place, `No action is named \`${flow.action}\`.`, PORT_IT);
  return async (context) => {
    const args = flow.args.map(({ name, variable, value }) => [name, variable ? context[variable] : value]);
    const answer: unknown = await action({ ...context, ...Object.fromEntries(args) });
    if (typeof answer !== "boolean") throw new Error(`The action ${flow.action} gave neither true nor false.`);
    return answer !== flow.stopsOn;
  };
}

const PORT_IT = "Export a function of that name from actions.js in the folder, or pass it in `code`.";
const PYTHON_ACTION =
  /^[ \t]*@action\b(.*(?:\n(?![ \t]*(?:async )?def ).*){0,20})\n[ \t]*(?:(?:async )?def|class) (\w+)/gm;

/** NeMo would run these files, so each action in them must have a stand-in that a flow of the folder calls. */
export async function refusePython({ root, pythonFiles }: NemoFolder, code: Code, builtIn: string[]): Promise<void> {
  for (const file of pythonFiles) {
    if (basename(file) === "config.py")
      throw new PolicyError(
        { file, line: 1 },
        "Python set-up code is not supported.",
        "Move its actions to actions.js, and remove it.",
      );
    if (!/^actions(\.py$|[\\/])/.test(relative(root, file))) continue;
    const text = await readPolicyText(file);
    for (const { 1: options = "", 2: definedAs = "", index } of text.matchAll(PYTHON_ACTION)) {
      const name = /\bname\s*=\s*["']([^"']+)/.exec(options)?.[1] ?? definedAs;
      const overrides = builtIn.includes(name);
      if (!overrides && Object.hasOwn(code, name)) continue;
      throw new PolicyError(
        { file, line: text.slice(0, index).split("\n").length },
        `The Python action \`${name}\` cannot run here.`,
        overrides ? "Remove it, and register a check under its flow's name." : PORT_IT,
      );
    }
  }
}
