import { randomUUID } from "node:crypto";
import type { Session } from "../audit/session.js";
import type { Caller } from "../audit/sessions.js";
import type { Spend } from "../budgets/ledger.js";
import type { JsonObject } from "../core/json.js";
import { notVerbatim } from "../core/verbatim.js";
import type { Reason } from "../review/ticket.js";
import { readArguments, restoreArguments } from "./arguments.js";
import { type Call, fingerprintOf } from "./call.js";
import { invalidArguments, notAllowed, weigh } from "./examine.js";
import type { Refusal } from "./outcome.js";
import type { GateParts } from "./parts.js";
import type { GatedTool } from "./registry.js";

const LONGEST_TOOL_NAME = 200;

/** A call as a model asked for it. */
export interface Proposal {
  name: string;
  args: unknown;
  callId?: string | undefined;
}

/** The proposal as a call with real values, and what is wrong with its arguments if anything is. */
export function toCall(
  { tools }: GateParts,
  session: Session,
  caller: Caller,
  proposal: Proposal,
): { call: Call; problem?: string } {
  const { row, keys, memory } = session;
  const name = String(proposal.name);
  const known = tools.get(name);
  const { args: given, problem } = readArguments(proposal.args);
  const args = restoreArguments(given, memory.vault, known, "model");
  const call: Call = {
    conversation: row.id,
    id: proposal.callId ?? randomUUID(),
    tool: known ? name : session.maskText(name).slice(0, LONGEST_TOOL_NAME),
    fingerprint: fingerprintOf(keys, name, args),
    status: "blocked",
    args,
    user: caller.user,
    role: caller.role,
    turn: row.in_turn ? row.turn : undefined,
  };
  return { call, problem };
}

export function inputNotPassed({ row }: Session): Refusal | undefined {
  if (row.intake === "open") return undefined;
  return {
    cause: row.intake === "refused" ? "input" : "error",
    reason: `The user's latest message ${row.intake === "refused" ? "was refused" : "has not passed its checks"}, so no tool may run.`,
  };
}

export function countsOf(call: Call): Spend[] {
  return [
    { meter: "toolCalls", amount: 1 },
    { meter: "repeats", amount: 1, of: call.fingerprint },
  ];
}

/** What a call pays, if its tool is a `money` tool. */
export function paymentOf(amount: number | undefined): Spend[] {
  return amount === undefined ? [] : [{ meter: "money", amount }];
}

/** What the rules and checks `found`, then the holds of provenance and risk. */
export function allHolds(
  { provenanceOf }: GateParts,
  session: Session,
  tool: GatedTool,
  call: Call,
  found: readonly Reason[],
): Reason[] {
  return [...found, ...weigh(tool, call, provenanceOf(session.memory), (text) => session.maskText(text))];
}

/** The refusals that need neither the lock nor the tool's own code. */
export function refuseOutright(
  parts: GateParts,
  session: Session,
  call: Call,
  problem: string | undefined,
): Refusal | undefined {
  return (
    notAllowed(parts.tools.get(call.tool), call, session.row) ??
    inputNotPassed(session) ??
    (problem ? { cause: "schema", reason: problem } : undefined)
  );
}

export function notUsersWords(
  session: Session,
  { definition: { verbatim } }: GatedTool,
  call: Call,
): Refusal | undefined {
  const problems = verbatim
    ? notVerbatim(session.maskForModel(call.args) as JsonObject, verbatim, session.memory.history)
    : [];
  return problems.length > 0 ? invalidArguments(problems) : undefined;
}
