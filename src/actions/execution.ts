import pRetry from "p-retry";
import { inspect, type View } from "../audit/inspection.js";
import type { Session } from "../audit/session.js";
import { isTimeout, withDeadline } from "../core/deadline.js";
import { GuardError, messageOf } from "../core/errors.js";
import { isRecord, type Json, toJson } from "../core/json.js";
import { UNREAD } from "../core/screen.js";
import type { ToolFacts } from "../core/tool-facts.js";
import { argumentsOf, type Call, findCall, saveCall } from "./call.js";
import type { Permit } from "./checkpoint.js";
import { conclude } from "./conclude.js";
import { runAsTool } from "./delegation.js";
import type { Outcome } from "./outcome.js";
import type { GateParts, ScreenedResult } from "./parts.js";
import type { Observation } from "./provenance/observation.js";
import { concludeUnknown, unknownOutcome } from "./recovery.js";
import { changesThings } from "./registry.js";
import type { AnyArgs, RunContext } from "./tool.js";

export type Run = (context: RunContext<AnyArgs, object>) => unknown;

/** How a run ended: with a result, or with an error. */
export type Report = { result: unknown } | { error: unknown };

const IDEMPOTENT_RETRIES = 2;
const STORE_RETRIES = 4;

const UNANSWERED_KIND =
  /timed?_?out|AbortError|ERR_CANCELED|ECONNRESET|ECONNABORTED|EPIPE|UND_ERR_SOCKET|CONNECTION_LOST/i;
/** Some clients, `pg` among them, say so only in words. */
const UNANSWERED_MESSAGE = /^(?:connection terminated|query read timeout|socket hang up|request timed out)/i;

/** The action happened, so its outcome stands; only the model goes without the result. */
const UNCHECKABLE: ScreenedResult = {
  unread: true,
  present: async () => "The tool ran, but its result is withheld: it is not plain data that can be checked.",
};

/** Runs a permitted call and records how it ended. It does not throw: by now something may have happened. */
export async function execute(parts: GateParts, permit: Permit, run: Run): Promise<Outcome> {
  const { tool, call, lease } = permit;
  try {
    let latest: Promise<unknown> | undefined;
    const once = (): Promise<unknown> => {
      const controller = new AbortController();
      latest = runAsTool(call.conversation, () => run({ ...permit.context, signal: controller.signal }));
      return withDeadline(latest, { what: `The tool ${call.tool}`, timeoutMs: tool.timeoutMs, controller });
    };
    let report = await reportOf(once());
    const inDoubt = isInDoubt(tool.facts, report);
    for (
      let retries = tool.definition.idempotent && inDoubt ? IDEMPOTENT_RETRIES : 0;
      retries > 0 && "error" in report;
      retries--
    ) {
      report = await reportOf(once());
    }
    // However a retry fails, it says nothing of the first attempt.
    const record = (): Promise<Outcome> => finish(parts, call, report, inDoubt && "error" in report);
    const outcome = await pRetry(record, { retries: STORE_RETRIES, minTimeout: 100 });
    if (latest && outcome.status === "unknown" && "error" in report && isTimeout(report.error)) {
      // Best effort: the ticket is open whether or not this note reaches it.
      reportOf(latest)
        .then((late) => finish(parts, call, late))
        .catch(() => {});
    }
    return outcome;
  } catch {
    // The call stays `running` in the store until recovery opens the ticket that this outcome names.
    await parts.locks.abandon(lease);
    const error = "The result could not be recorded, because the store is unavailable.";
    return changesThings(tool.facts) ? unknownOutcome(parts, call) : { status: "failed", error, content: error };
  } finally {
    lease.leave();
  }
}

function reportOf(work: Promise<unknown>): Promise<Report> {
  return work.then(
    (result) => ({ result }),
    (error: unknown) => ({ error }),
  );
}

/** A payment that throws may still have gone through, and so may any write that never answered. */
function isInDoubt(facts: ToolFacts, report: Report): boolean {
  return "error" in report && changesThings(facts) && (facts.money !== undefined || wentUnanswered(report.error));
}

/** Our own deadline, or the tool's client giving up after its request had left. */
function wentUnanswered(error: unknown, depth = 0): boolean {
  if (!isRecord(error) || depth > 5) return false;
  const matches = (pattern: RegExp, mark: unknown): boolean => typeof mark === "string" && pattern.test(mark);
  return (
    [error.name, error.constructor?.name, error.code].some((mark) => matches(UNANSWERED_KIND, mark)) ||
    matches(UNANSWERED_MESSAGE, error.message) ||
    wentUnanswered(error.cause, depth + 1)
  );
}

/** Checks what a running call gave back, and records it. */
export function finish(parts: GateParts, started: Call, report: Report, doubted = false): Promise<Outcome> {
  const { facts } = started.run as NonNullable<Call["run"]>;
  const plain = plainValueOf(report);
  const value = plain ?? null;
  const record = async (session: Session, { present, unread }: ScreenedResult): Promise<Outcome> => {
    const call = (await findCall(session, started.id)) ?? started;
    if (call.status !== "running") return noteLateReport(parts, session, call, report, unread ? UNREAD : value);
    if (doubted || isInDoubt(facts, report))
      return concludeUnknown(parts, session, call, `${call.tool} did not finish cleanly: ${value}`);

    const observation: Observation = {
      kind: "result",
      tool: facts,
      args: argumentsOf(call),
      result: unread ? UNREAD : value,
      error: unread || "error" in report,
    };
    // An approved call runs long after its turn, so every later call has seen its result.
    session.remember({ observation: call.ticket === undefined ? { ...observation, turn: call.turn } : observation });
    const content = await present(session);
    if ("result" in report) return conclude(parts, session, call, { status: "done", result: report.result, content });
    return conclude(parts, session, call, {
      status: "failed",
      error: session.maskText(String(value)),
      content: `The tool failed: ${content}`,
    });
  };
  return inspect(parts.sessions, started.conversation, {
    size: (typeof value === "string" ? value : JSON.stringify(value)).length,
    look: (view) => (plain === undefined ? UNCHECKABLE : screen(parts, view, plain)),
    record,
    access: changesThings(facts) ? "durable" : "write",
  });
}

function plainValueOf(report: Report): Json | undefined {
  try {
    return "result" in report ? toJson(report.result) : messageOf(report.error);
  } catch {
    return undefined;
  }
}

function screen({ screening }: GateParts, view: View, value: Json): ScreenedResult | Promise<ScreenedResult> {
  const withhold = (error: unknown): ScreenedResult => {
    if (error instanceof GuardError && error.code === "STORE_UNAVAILABLE") throw error;
    return UNCHECKABLE;
  };
  try {
    const screened = screening.screenResult(view, value);
    return screened instanceof Promise ? screened.catch(withhold) : screened;
  } catch (error) {
    return withhold(error);
  }
}

/** The call was already concluded. If it was ever `unknown`, this is evidence that its reviewer needs. */
async function noteLateReport(
  parts: GateParts,
  session: Session,
  call: Call,
  report: Report,
  value: Json,
): Promise<Outcome> {
  const { tickets, ledger } = parts;
  if (!call.doubted) return call.outcome as Outcome;
  const doubt = unknownOutcome(parts, call);
  const ticket = await tickets.get(session, doubt.ticket);
  const text = `The tool later ${"result" in report ? "returned" : "failed with"}: ${JSON.stringify(session.mask(value))}`;
  const note = await tickets.note(session, ticket, { kind: "late-result", text });
  session.log("call.finished", { callId: call.id, tool: call.tool, content: note.text, ticket: ticket.id }, "late");
  if (ticket.status !== "rejected" || "error" in report) return call.outcome as Outcome;

  // A person said that it had no effect, and now it seems to have had one.
  await ledger.takeAgain(session.db, call.run?.charges ?? []);
  saveCall(session, { ...call, status: "unknown", outcome: doubt });
  await tickets.reopen(session, ticket);
  return doubt;
}
