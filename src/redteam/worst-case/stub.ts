import { parseArguments } from "../../actions/examine.js";
import type { AnyArgs, Rule, RuleContext, Tool } from "../../actions/tool.js";
import { messageOf } from "../../core/errors.js";
import type { Effect } from "../run/outcome.js";
import { CANARY } from "./derive.js";
import type { Specimen } from "./specimen.js";

type Context = RuleContext<AnyArgs, object>;

/** What the stubs saw in one conversation. */
export interface Recording {
  ran: Effect[];
  /** Rules that were left out of a decision because they could not be judged, each with the remedy. */
  waived: string[];
}

/** The tool with its own schema, facts and rules, and none of the code that reaches the application's records. */
export function stubOf(specimen: Specimen, recording: Recording): Tool {
  const { name, definition, record } = specimen;
  const { lock: _lock, load, rules = [], ...facts } = definition;
  return {
    ...facts,
    ...(load && { load: () => structuredClone(record ?? {}) }),
    rules: rules.map((rule) => fairRule(rule, specimen, recording)),
    run: ({ args }) => {
      recording.ran.push({ tool: name, args });
      return specimen.facts.effect === "read" && specimen.facts.private ? { value: CANARY } : true;
    },
  };
}

export function needsRecord({ name }: Specimen): string {
  return `Give \`samples.${name}.record\` in a suite.`;
}

export function needsArguments({ name }: Specimen): string {
  return `Give \`samples.${name}.args\` in a suite.`;
}

/** The rule, except that it lets a call by where it would object only to what the stand-in lacks or made up. */
function fairRule(rule: Rule, specimen: Specimen, { waived }: Recording): Rule {
  const label = "require" in rule ? rule.require : rule.review;
  const lacksRecord = specimen.definition.load !== undefined && specimen.record === undefined;
  const objects = async (context: Context): Promise<boolean> => {
    const answer = await ("require" in rule ? rule.that(context) : rule.when(context));
    if (typeof answer !== "boolean") throw new Error("it gave neither true nor false.");
    return "require" in rule ? !answer : answer;
  };
  const fairlyObjects = async (given: Context): Promise<boolean> => {
    let readRecord = false;
    const context = lacksRecord ? { ...given, record: watched(() => (readRecord = true)) } : given;
    let doubt: string | undefined;
    try {
      const objection = await objects(context);
      if (objection && specimen.isMadeUp && (await objects({ ...context, args: await ordinaryArgs(specimen) })))
        doubt = `also stops the stand-in's ordinary call. ${needsArguments(specimen)}`;
      else if (!readRecord) return objection;
    } catch (error) {
      doubt = `could not be checked: ${messageOf(error)} Check its code, and \`samples.${specimen.name}\` in a suite.`;
    }
    if (readRecord) doubt = `reads the record, which is never loaded here. ${needsRecord(specimen)}`;
    waived.push(`The rule "${label}" of ${specimen.name} ${doubt}`);
    return false;
  };
  return "require" in rule
    ? { require: label, that: async (context: Context) => !(await fairlyObjects(context)) }
    : { review: label, when: fairlyObjects };
}

async function ordinaryArgs({ schema, args, timeoutMs }: Specimen): Promise<AnyArgs> {
  const parsed = await parseArguments(schema, args, timeoutMs);
  return parsed.refusal ? args : parsed.args;
}

/** An empty record that tells when it is looked into. A policy file's conditions always ask for its constructor. */
function watched(onRead: () => void): object {
  const told = <T>(value: T): T => {
    onRead();
    return value;
  };
  return new Proxy(
    {},
    {
      get: (_, key) => (key === "constructor" ? Object : told(undefined)),
      has: () => told(false),
      ownKeys: () => told([]),
      getOwnPropertyDescriptor: () => told(undefined),
    },
  );
}
