import type { Session } from "../audit/session.js";
import type { Party } from "../audit/sessions.js";
import { describeLimit, type Limit } from "../budgets/limits.js";
import { messageOf } from "../core/errors.js";
import type { Reason } from "../review/ticket.js";
import { maskReason } from "../review/tickets.js";
import { confirm, type Lease, unlock } from "../store/locks.js";
import { paymentOf } from "./admission.js";
import { offerForAdoption } from "./adoption.js";
import { readArguments } from "./arguments.js";
import { argumentsOf, type Call, fingerprintOf, idempotencyKeyOf, saveCall } from "./call.js";
import { type Doubt, findDoubt } from "./doubt.js";
import { type Judged, judge, lockNameOf, type Validated, validate } from "./examine.js";
import type { Refusal } from "./outcome.js";
import type { GateParts } from "./parts.js";
import { recover } from "./recovery.js";
import type { GatedTool } from "./registry.js";
import type { AnyArgs, RunContext } from "./tool.js";

const LOCK_WAIT_MS = 60_000;
const BUSY = "Another call on the same record is still running. Try again once it has finished.";

/** Who will run the call: this process, an outside caller who reports back (or may hand it back), or nobody. */
export type Runner = "here" | "outside" | "outside-or-here" | "nobody";

export interface Attempt {
  party: Party;
  tool: GatedTool;
  call: Call;
  runner: Runner;
  /** How long to wait for the lock. */
  waitMs?: number | undefined;
}

/** Leave to run one call, once. It holds the call's lock. */
export class Permit {
  readonly tool: GatedTool;
  readonly call: Call;
  readonly context: Omit<RunContext<AnyArgs, object>, "signal">;
  readonly lease: Lease;

  constructor({ tool, call }: Attempt, context: Permit["context"], lease: Lease) {
    this.tool = tool;
    this.call = call;
    this.context = context;
    this.lease = lease;
  }
}

/** What was found under the lock. */
export interface Examination extends Judged {
  doubt?: Doubt | undefined;
  /** The refusal is only that the lock was taken. */
  busy?: boolean;
  /** Reserves money and records the call as running. */
  start(): Promise<Permit | { refusal: Refusal; exceeded?: Limit }>;
}

/**
 * Makes check and act one step. It validates the call, takes its lock, loads the record and asks the rules, then lets
 * `decide` conclude in one durable transaction. If that gives a permit the lock stays held; otherwise it is freed.
 */
export async function checkpoint<T>(
  parts: GateParts,
  attempt: Attempt,
  decide: (session: Session, examination: Examination) => Promise<T | Permit>,
): Promise<T | Permit> {
  const { sessions, locks } = parts;
  const { party, tool, call } = attempt;
  const refuse = (refusal: Refusal, busy = false): Promise<T | Permit> =>
    sessions.write(party, (session) => decide(session, { refusal, busy, holds: [], start: async () => ({ refusal }) }));

  const validated = await validate(tool, call);
  if (validated.refusal) return refuse(validated.refusal);
  // What a schema makes into something other than JSON cannot be compared, so then the given arguments stand in.
  const parsed = readArguments(validated.context.args);
  call.parsedAs = fingerprintOf(sessions.store.keys, call.tool, parsed.problem ? argumentsOf(call) : parsed.args);
  let lockName: string | undefined;
  try {
    lockName = lockNameOf(tool, call, validated.context);
  } catch (error) {
    return refuse({ reason: `The call's lock could not be worked out: ${messageOf(error)}` });
  }
  const lease =
    lockName === undefined
      ? locks.alone()
      : await locks.acquire(sessions.store.keys.sign("lock", lockName), attempt.waitMs ?? LOCK_WAIT_MS);
  if (!lease) return refuse({ reason: BUSY }, true);

  let kept = false;
  try {
    for (const orphan of lease.orphans) await recover(parts, orphan);
    const judged = await judge(tool, validated.context);
    const conclude = async (session: Session): Promise<T | Permit> => {
      const doubt = await findDoubt(session, tool, call, lease.key);
      const start = (): ReturnType<Examination["start"]> =>
        startRunning(parts, session, attempt, lease, validated, judged);
      const decision = await decide(session, { ...judged, doubt, start });
      if (!(decision instanceof Permit)) unlock(session.db, lease);
      return decision;
    };
    const decision = await sessions.write(party, conclude, "durable");
    kept = decision instanceof Permit && attempt.runner === "here";
    return decision;
  } catch (error) {
    await locks.abandon(lease);
    throw error;
  } finally {
    if (!kept) lease.leave();
  }
}

async function startRunning(
  { ledger }: GateParts,
  session: Session,
  attempt: Attempt,
  lease: Lease,
  { context, amount }: Validated,
  { record }: Judged,
): ReturnType<Examination["start"]> {
  const { tool, call, runner } = attempt;
  const outside = runner !== "here";
  // If the lease ran out while the record was loading, another call may have changed that record since.
  if (!(await confirm(session.db, lease, outside ? tool.timeoutMs : undefined))) {
    return { refusal: { reason: "The lock was lost while the call was being checked. Try again." } };
  }
  const { exceeded, charges } = await ledger.reserve(session.db, session.row, paymentOf(amount));
  if (exceeded) return { refusal: { reason: describeLimit(exceeded) }, exceeded };

  call.status = "running";
  call.run = {
    facts: tool.facts,
    key: lease.key,
    holder: lease.holder,
    charges,
    startedAt: Date.now(),
    outside,
  };
  if (runner === "outside-or-here") offerForAdoption(session, call, context.args);
  saveCall(session, call);
  logDecision(session, call, "run", { record });
  return new Permit(
    attempt,
    { ...context, record: record as object, idempotencyKey: idempotencyKeyOf(session.keys, call) },
    lease,
  );
}

export function logDecision(
  session: Session,
  call: Call,
  action: "run" | "held" | "blocked",
  { record, reason, holds }: { record?: unknown; reason?: string; holds?: Reason[] },
): void {
  const data = {
    callId: call.id,
    tool: call.tool,
    args: session.mask(argumentsOf(call)),
    role: call.role,
    tools: session.row.tools === null ? undefined : JSON.parse(session.row.tools),
    turn: call.turn,
    ticket: call.ticket,
    record: session.maskAnything(record),
    reason,
    reasons: holds?.map((hold) => maskReason(session, hold)),
  };
  session.log("call.decided", data, action);
}
