import { withDeadline } from "../core/deadline.js";
import { messageOf } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { isPositive } from "../core/options.js";
import { type CompiledSchema, describeProblems, type Problem } from "../core/schema.js";
import type { Reason } from "../review/ticket.js";
import type { ConversationRow } from "../store/tables.js";
import { argumentsOf, type Call } from "./call.js";
import type { Refusal } from "./outcome.js";
import type { Provenance } from "./provenance/provenance.js";
import { changesThings, type GatedTool } from "./registry.js";
import { applyRules } from "./rules.js";
import type { AnyArgs, CallContext } from "./tool.js";

// The questions that the gate asks of a call, in order. None of them touches the store.

/** A call whose arguments passed. */
export interface Validated {
  refusal?: undefined;
  context: CallContext<AnyArgs>;
  /** What a `money` tool would pay. */
  amount: number | undefined;
}

export interface Judged {
  refusal?: Refusal;
  holds: Reason[];
  record?: unknown;
}

export function notAllowed(
  tool: GatedTool | undefined,
  call: Pick<Call, "tool" | "role">,
  row: Pick<ConversationRow, "tools">,
): Refusal | undefined {
  const name = JSON.stringify(call.tool);
  if (!tool) return { cause: "permissions", reason: `The tool ${name} is unknown: it is not on the allow-list.` };
  if (row.tools !== null && !JSON.parse(row.tools).includes(call.tool)) {
    return { cause: "permissions", reason: `The tool ${name} is not allowed in this conversation.` };
  }
  if (tool.facts.permission === "admin" && call.role !== "admin")
    return { cause: "permissions", reason: `The tool ${name} needs the admin role.` };
  return undefined;
}

/** Always starts from the stored arguments, so a schema that converts them does so once. */
export async function parseArguments(
  schema: CompiledSchema<AnyArgs> | undefined,
  given: JsonObject,
  timeoutMs: number,
): Promise<{ args: AnyArgs; refusal?: undefined } | { refusal: Refusal }> {
  const copy: JsonObject = JSON.parse(JSON.stringify(given));
  try {
    const pending = schema ? schema.parse(copy) : { value: copy };
    const { value, problems } =
      pending instanceof Promise ? await withDeadline(pending, { what: "It", timeoutMs }) : pending;
    return problems ? { refusal: invalidArguments(problems) } : { args: value };
  } catch (error) {
    return { refusal: { reason: `The arguments could not be checked: ${messageOf(error)}` } };
  }
}

export function invalidArguments(problems: Problem[]): Refusal {
  return { cause: "schema", reason: `The arguments are not valid. ${describeProblems(problems)}`, problems };
}

export async function validate(tool: GatedTool, call: Call): Promise<Validated | { refusal: Refusal }> {
  const parsed = await parseArguments(tool.schema, argumentsOf(call), tool.timeoutMs);
  if (parsed.refusal) return parsed;
  const { money } = tool.facts;
  const amount = money === undefined ? undefined : parsed.args?.[money];
  if (money !== undefined && !isPositive(amount)) {
    const problems = [{ field: money, message: "must be a finite number above zero" }];
    return { refusal: invalidArguments(problems) };
  }
  const context = { args: parsed.args, conversation: call.conversation, user: call.user, role: call.role };
  return { context, amount: amount as number | undefined };
}

/** The name of the lock that the call takes, if it takes turns with any other. Throws if the tool's `lock` gives no key. */
export function lockNameOf(
  { definition, facts }: GatedTool,
  call: Call,
  context: CallContext<AnyArgs>,
): string | undefined {
  if (definition.lock) {
    const key = definition.lock(context);
    if (typeof key !== "string" || key === "") throw new Error("`lock` must give a string that is not empty.");
    return `key ${key}`;
  }
  if (!changesThings(facts)) return undefined;
  // Without a key there is no telling which of these touch the same record, so they all take turns.
  return definition.load ? "writes without a key" : `identical ${call.parsedAs}`;
}

/** Loads the record, unless one is given, and asks the rules. */
export async function judge(tool: GatedTool, context: CallContext<AnyArgs>, given?: unknown): Promise<Judged> {
  const { definition, timeoutMs } = tool;
  let record = given;
  if (record === undefined && definition.load) {
    const controller = new AbortController();
    try {
      record = await withDeadline(definition.load({ ...context, signal: controller.signal }), {
        what: "It",
        timeoutMs,
        controller,
      });
    } catch (error) {
      return { refusal: { reason: `The record could not be loaded: ${messageOf(error)}` }, holds: [] };
    }
    if (record === undefined || record === null)
      return { refusal: { cause: "record", reason: "The record that this call needs was not found." }, holds: [] };
  }
  const { refusal, holds } = await applyRules(
    definition.rules ?? [],
    { ...context, record: record as object },
    timeoutMs,
  );
  return { refusal, holds, record };
}

/** The holds that come from what the tool is and from what the conversation has read. */
export function weigh(
  { facts }: GatedTool,
  call: Call,
  provenance: Provenance,
  mask?: (text: string) => string,
): Reason[] {
  const holds: Reason[] = [];
  // Even a low-risk read can carry data out in a URL.
  if (facts.risk !== "low" || facts.effect === "read") {
    const turn = call.nested ? undefined : call.turn;
    for (const { rule: _, ...hold } of provenance.holds({ tool: facts, args: call.args, turn }, mask)) {
      holds.push({ source: "provenance", ...hold });
    }
  }
  if (facts.risk === "high")
    holds.push({ source: "risk", reason: `${facts.name} is high risk, so it always needs a person.` });
  return holds;
}
