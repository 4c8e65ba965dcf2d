import type { Limit } from "../budgets/limits.js";
import { toJson } from "../core/json.js";
import type { Problem } from "../core/schema.js";
import type { Handover } from "../review/handovers.js";

/** Every outcome has every key, so that `outcome.ticket` needs no narrowing to be read. */
interface OutcomeBase {
  /** Checked text for the model. */
  content: string;
  result?: undefined;
  ticket?: string;
  reply?: string;
  reason?: string;
  error?: string;
}

export interface Done<Result = unknown> extends Omit<OutcomeBase, "result"> {
  status: "done";
  /** The tool's own value, unmasked, for the application. A repeated `callId` gives it back as JSON. */
  result: Result;
}

/** Waiting for a person. Nothing ran. */
export interface Held extends OutcomeBase {
  status: "held";
  ticket: string;
  /** What to tell the user. */
  reply: string;
  reason: string;
}

/** What stood in a call's way. `error` is the gate closing because something in it failed, or was busy. */
export type BlockCause =
  "permissions" | "input" | "schema" | "record" | "rules" | "approval" | "budget" | "handover" | "error";

/** Refused. With a `ticket` and a `reply`, the conversation was handed over too. */
export interface Blocked extends OutcomeBase {
  status: "blocked";
  cause: BlockCause;
  reason: string;
  /** What is wrong with each argument. */
  problems?: Problem[];
  limit?: Limit;
}

/** It ran and threw. With a `ticket` and a `reply`, that was one failure too many. */
export interface Failed extends OutcomeBase {
  status: "failed";
  error: string;
}

/** It may or may not have happened. A person finds out. */
export interface Unknown extends OutcomeBase {
  status: "unknown";
  ticket: string;
  reply: string;
}

export type Outcome<Result = unknown> = Done<Result> | Held | Blocked | Failed | Unknown;

/** Why a call may not run. */
export type Refusal = Pick<Blocked, "reason" | "problems"> & Partial<Handover & Pick<Blocked, "cause">>;

/** `refusal` must be masked. */
export function blocked(refusal: Refusal): Blocked {
  const implied = (refusal.limit && "budget") || (refusal.ticket && "handover") || "error";
  return {
    status: "blocked",
    cause: implied,
    ...refusal,
    content: `This call was blocked and did not run. ${refusal.reason}`,
  };
}

export function held(ticket: string, reply: string, reason: string): Held {
  const content = `This call has not run. It is waiting for a person's approval as ticket ${ticket}. Tell the user so; do not repeat the call.`;
  return { status: "held", ticket, reply, reason, content };
}

export function unknown(ticket: string, reply: string): Unknown {
  const content = `It is not known whether this call took effect. A person is checking, as ticket ${ticket}. Tell the user so; do not repeat the call.`;
  return { status: "unknown", ticket, reply, content };
}

/** An outcome fit to be stored or sent. A result that JSON cannot hold is left out; the action still happened. */
export function asJson(outcome: Outcome): Outcome {
  if (outcome.result === undefined) return outcome;
  try {
    return { ...outcome, result: toJson(outcome.result) };
  } catch {
    return { ...outcome, result: undefined };
  }
}
