import { toCall } from "../actions/admission.js";
import { readArguments, restoreArguments } from "../actions/arguments.js";
import { argumentsOf, type Call, findOriginal } from "../actions/call.js";
import { logDecision } from "../actions/checkpoint.js";
import { tellModel } from "../actions/conclude.js";
import { invalidArguments } from "../actions/examine.js";
import type { Run } from "../actions/execution.js";
import { blocked, type Outcome } from "../actions/outcome.js";
import { GuardError, invalidOption, messageOf } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { assertKnownKeys } from "../core/options.js";
import type { Problem } from "../core/schema.js";
import { Conversation } from "../guard/conversation.js";
import { Recall } from "./history-memory.js";
import { withoutStripped } from "./tools-arguments.js";
import { assertWireOptions, WIRE_OPTION_KEYS, type WireOptions } from "./wire/exchange.js";

/** What every framework adapter takes. */
export interface AdapterOptions extends WireOptions {
  /** Hears how each tool call ended. The framework gets only checked text; the ticket and the tool's value are here. */
  onOutcome?(tool: string, outcome: Outcome): void;
}

/** A tool whose code lives in a framework. Both functions take arguments that no schema has converted yet. */
export interface FrameworkTool {
  /** What the framework's own schema finds wrong. */
  problems(args: JsonObject): Problem[] | Promise<Problem[]>;
  /** Left out, the guard's own `run` is used. */
  run?: ((args: JsonObject, signal: AbortSignal) => unknown) | undefined;
}

export interface FrameworkCall {
  callId: string;
  name: string;
  args: unknown;
  /** Aborts when the framework gives up. */
  signal?: AbortSignal | undefined;
}

const HIDDEN_HISTORY = ["previousResponseId", "previous_response_id", "conversationId", "conversation"];

export function assertAdapterOptions(owner: string, options: AdapterOptions, others: readonly string[] = []): void {
  assertKnownKeys(`\`${owner}\``, options, [...WIRE_OPTION_KEYS, "onOutcome", ...others]);
  assertWireOptions(options);
}

export function assertConversation(owner: string, chat: unknown): asserts chat is Conversation {
  if (!(chat instanceof Conversation))
    throw invalidOption(`\`${owner}\` takes a conversation.`, "Pass `guard.conversation({ id })`.");
}

export function cannotGate(tool: string): GuardError {
  return invalidOption(
    `The tool \`${tool}\` does not run through Banister, so no gate could stop it.`,
    "Offer only function tools that run in this process, and pass each of them to the adapter.",
  );
}

/** A provider that keeps the history shows the model what no check, and no record of provenance, has seen. */
export function assertWholeHistory(settings: object): void {
  const hiding = HIDDEN_HISTORY.find((name) => Reflect.get(settings, name));
  if (hiding)
    throw invalidOption(
      `Banister cannot inspect the history behind \`${hiding}\`.`,
      "Leave it out, and pass the whole history.",
    );
}

/** Puts a framework's call through the gate, which runs the framework's code if the call may run. */
export async function callThroughGate(
  chat: Conversation,
  call: FrameworkCall,
  tool: FrameworkTool,
  { onOutcome }: AdapterOptions,
): Promise<Outcome> {
  const recall = await Recall.of(chat);
  const { callId, name, args } = call;
  const run = runnerOf(recall, call, tool);
  const outcome = (await blockIfInvalid(recall, call, tool)) ?? (await chat.call(name, args, { callId, run }));
  onOutcome?.(name, outcome);
  return outcome;
}

/** Found only inside `run`, a mistake would cost a reviewer's time, and leave a payment in doubt that never began. */
async function blockIfInvalid(
  recall: Recall,
  proposal: FrameworkCall,
  tool: FrameworkTool,
): Promise<Outcome | undefined> {
  const { parts } = recall.engine;
  const gated = parts.tools.get(proposal.name);
  const { args, problem } = readArguments(proposal.args);
  if (!gated || problem || recall.told(proposal.callId)) return undefined;
  const problems = await tool.problems(restoreArguments(args, recall.memory.vault, gated, "model"));
  if (problems.length === 0) return undefined;
  return recall.write((session) => {
    const { call } = toCall(parts, session, recall.caller, proposal);
    const outcome = blocked(invalidArguments(session.mask(problems) as unknown as Problem[]));
    logDecision(session, call, "blocked", { reason: outcome.reason });
    tellModel(session, call, outcome);
    return outcome;
  });
}

function runnerOf(recall: Recall, { callId, name, signal }: FrameworkCall, { run }: FrameworkTool): Run | undefined {
  if (!run) return undefined;
  const schema = recall.engine.parts.tools.get(name)?.schema;
  return async (context) => {
    // The gate's arguments may have been converted, and the framework's schema is about to convert them too.
    const stored = schema && ((await recall.write((session) => findOriginal(session, callId))) as Call);
    const args = stored ? withoutStripped(argumentsOf(stored), context.args, schema) : (context.args as JsonObject);
    try {
      return await run(args, signal ? AbortSignal.any([signal, context.signal]) : context.signal);
    } catch (cause) {
      if (!signal?.aborted) throw cause;
      // Like a timeout, this says nothing of whether the action happened.
      throw new GuardError("TIMEOUT", {
        problem: "The run was cancelled.",
        nextStep: "Check what it had done.",
        cause,
      });
    }
  };
}

/** The problems that a schema library's error lists, or else its message. */
export function problemsIn(error: unknown): Problem[] {
  const { issues } = Object(error) as { issues?: { path?: PropertyKey[]; message: string }[] };
  if (!Array.isArray(issues)) return [{ field: "", message: messageOf(error) }];
  return issues.map(({ path = [], message }) => ({ field: path.map(String).join("."), message }));
}
