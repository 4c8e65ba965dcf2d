import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "../audit/session.js";
import type { Caller } from "../audit/sessions.js";
import { fillReply } from "../core/replies.js";
import type { Problem } from "../core/schema.js";
import { joinReasons, type Reason } from "../review/ticket.js";
import {
  allHolds,
  countsOf,
  inputNotPassed,
  notUsersWords,
  type Proposal,
  refuseOutright,
  toCall,
} from "./admission.js";
import { adopt } from "./adoption.js";
import { startQueued } from "./approvals.js";
import { type Call, findCall, findReviewed, saveCall } from "./call.js";
import { checkpoint, type Examination, logDecision, Permit, type Runner } from "./checkpoint.js";
import { tellModel } from "./conclude.js";
import { isInsideTool } from "./delegation.js";
import { blocked, held, type Outcome, type Refusal } from "./outcome.js";
import type { GateParts } from "./parts.js";
import { recoverAll } from "./recovery.js";
import type { GatedTool } from "./registry.js";

/** For this long a rejected call is blocked outright; after it, asking again goes to a person again. */
const REJECTION_STANDS_MS = 24 * 3_600_000;

export interface GateRequest extends Proposal {
  caller: Caller;
  runner: Runner;
  waitMs?: number | undefined;
}

/** What to do about a proposal that turned out to be an earlier call. */
interface Repeat {
  earlier: Call;
}

/** Decides a proposed call: an outcome if it may not run now, or a permit to run it. */
export async function passGate(parts: GateParts, request: GateRequest): Promise<Outcome | Permit> {
  const { caller, runner, waitMs } = request;
  const admitted = await parts.sessions.write(caller, (session) => admit(parts, session, request));
  if ("earlier" in admitted) return resume(parts, request, admitted.earlier);
  if ("content" in admitted) return admitted;

  const { call } = admitted;
  if (isInsideTool(caller.id)) call.nested = true;
  const tool = parts.tools.get(call.tool) as GatedTool;
  const flags = await parts.screening.screenArguments(tool, call);
  const decision = await checkpoint(parts, { party: caller, tool, call, runner, waitMs }, (session, examination) =>
    decide(parts, session, { tool, call, runner, flags }, examination),
  );
  return "earlier" in decision ? resume(parts, request, decision.earlier) : decision;
}

async function admit(
  parts: GateParts,
  session: Session,
  request: GateRequest,
): Promise<Outcome | Repeat | { call: Call }> {
  const { call, problem } = toCall(parts, session, request.caller, request);
  const adopted = request.runner === "here" ? await adopt(parts, session, call, request.callId) : undefined;
  if (adopted) return adopted.status === "queued" ? { earlier: adopted } : { call: adopted };
  const repeat = request.callId === undefined ? undefined : await findRepeat(session, call);
  if (repeat) return repeat;
  // Refused calls count too, or a model could loop on them for ever.
  const { handover } = await parts.handovers.admit(session, countsOf(call));
  const refusal = handover ?? refuseOutright(parts, session, call, problem);
  return refusal ? block(session, call, refusal) : { call };
}

async function findRepeat(session: Session, call: Call): Promise<Outcome | Repeat | undefined> {
  const earlier = await findCall(session, call.id);
  if (!earlier) return undefined;
  const original = earlier.sameAs === undefined ? earlier : await findCall(session, earlier.sameAs);
  if (original && earlier.fingerprint === call.fingerprint) return { earlier: original };
  const reason = "This call id was already used for a different call.";
  logDecision(session, call, "blocked", { reason });
  return blocked({ reason });
}

interface Candidate {
  tool: GatedTool;
  call: Call;
  runner: Runner;
  /** What the checks on its arguments found. */
  flags: Reason[];
}

async function decide(
  parts: GateParts,
  session: Session,
  candidate: Candidate,
  examination: Examination,
): Promise<Outcome | Permit | Repeat> {
  const { tool, call, runner, flags } = candidate;
  const { record, doubt } = examination;
  // Asked again here: a twin of this call may have gone through while this one waited for the lock.
  const [repeat, reviewed] = await Promise.all([findRepeat(session, call), findReviewed(session, call)]);
  if (repeat) return repeat;
  if (reviewed && isStillWaitedFor(session, reviewed)) return joinWaiting(session, call, reviewed);
  const rejected = reviewed?.status === "rejected" ? reviewed : undefined;
  if (rejected && Date.now() - (rejected.updatedAt ?? 0) < REJECTION_STANDS_MS) {
    return block(session, call, {
      cause: "approval",
      reason: `A person already rejected this call, as ticket ${rejected.ticket}.`,
    });
  }

  const broken = flags.find(({ hazard }) => hazard === "error");
  const refusal =
    inputNotPassed(session) ??
    parts.handovers.paused(session.row.paused_by) ??
    examination.refusal ??
    notUsersWords(session, tool, call) ??
    (broken && { reason: broken.reason });
  if (refusal) return block(session, call, refusal, record);

  const holds = allHolds(parts, session, tool, call, [...examination.holds, ...flags]);
  if (rejected)
    holds.push({ source: "rule", reason: `The same call was rejected before, as ticket ${rejected.ticket}.` });
  if (doubt)
    holds.unshift({
      source: "unknown",
      reason: `An earlier call may or may not have taken effect; settle ticket ${doubt.ticket} first.`,
    });
  if (doubt?.identical) call.retryOf = doubt.ticket;
  if (holds.length > 0) return hold(parts, session, candidate, holds, record);

  if (runner === "nobody")
    return block(session, call, { reason: `The tool ${call.tool} has no \`run\` in this process.` }, record);
  const started = await examination.start();
  if (started instanceof Permit) return started;
  return block(
    session,
    call,
    started.exceeded ? await parts.handovers.limitReached(session, started.exceeded) : started.refusal,
    record,
  );
}

/** A call that was approved during the model's turn still waits, as far as that model knows. */
function isStillWaitedFor({ row }: Session, { status, noticeAt = -1 }: Call): boolean {
  return status === "held" || status === "queued" || (row.in_turn === 1 && noticeAt >= row.messages_told);
}

/** Asking again for a waiting call gives the same ticket, and the new id follows the first from then on. */
function joinWaiting(session: Session, call: Call, waiting: Call): Repeat {
  saveCall(session, { ...call, status: "held", sameAs: waiting.id, outcome: waiting.outcome });
  logDecision(session, { ...call, ticket: waiting.ticket }, "held", { reason: "The same call is already waiting." });
  if (waiting.status === "held" && waiting.outcome) tellModel(session, call, waiting.outcome);
  return { earlier: waiting };
}

function block(session: Session, call: Call, refusal: Refusal, record?: unknown): Outcome {
  const problems = refusal.problems && { problems: session.mask(refusal.problems) as unknown as Problem[] };
  const outcome = blocked({ ...refusal, reason: session.maskText(refusal.reason), ...problems });
  saveCall(session, { ...call, status: "blocked", outcome });
  logDecision(session, call, "blocked", { record, reason: outcome.reason });
  tellModel(session, call, outcome);
  return outcome;
}

async function hold(
  { tickets }: GateParts,
  session: Session,
  { tool, call }: Candidate,
  holds: Reason[],
  record: unknown,
): Promise<Outcome> {
  const detail = {
    args: session.mask(call.args),
    schema: tool.schema?.describe(),
    record: session.maskAnything(record),
  };
  const ticket = await tickets.open(session, {
    kind: "call",
    subject: call.id,
    tool: call.tool,
    risk: tool.facts.risk,
    reasons: holds,
    detail,
  });
  const outcome = held(ticket, fillReply(tickets.replies.held, ticket), session.maskText(joinReasons(holds)));
  const waiting: Call = { ...call, status: "held", ticket, outcome };
  saveCall(session, waiting);
  logDecision(session, waiting, "held", { record, holds });
  session.remember({ waiting: { ticket, tool: call.tool } });
  tellModel(session, call, outcome);
  return outcome;
}

/** Gives an earlier call's outcome: waits for it if it is running, and starts it if it is approved and unclaimed. */
async function resume(parts: GateParts, request: GateRequest, earlier: Call): Promise<Outcome | Permit> {
  const { runner, waitMs } = request;
  const tool = parts.tools.get(earlier.tool);
  if (earlier.status === "queued" && tool && runner !== "nobody") {
    const permit = await startQueued(parts, { party: earlier.conversation, tool, call: earlier, runner, waitMs });
    if (permit) return permit;
  } else if (earlier.status !== "running") return earlier.outcome as Outcome;

  const deadline = Date.now() + (waitMs ?? Infinity);
  for (let pause = 5; ; pause = Math.min(pause * 2, 250)) {
    const call = (await parts.sessions.write(earlier.conversation, (session) => findCall(session, earlier.id))) as Call;
    if (call.status !== "running") return call.outcome as Outcome;
    if (Date.now() >= deadline)
      return blocked({ reason: "This call was already released to run, and has not reported back yet." });
    await sleep(pause);
    await recoverAll(parts);
  }
}
