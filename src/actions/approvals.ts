import { isDeepStrictEqual } from "node:util";
import type { Session } from "../audit/session.js";
import type { JsonObject } from "../core/json.js";
import { compileSchema, type Problem } from "../core/schema.js";
import { publish } from "../review/outbox.js";
import { detailOf, summarise } from "../review/ticket.js";
import type { TicketRow } from "../store/tables.js";
import { keepUntouched, readArguments, restoreArguments } from "./arguments.js";
import { argumentsOf, type Call, findCall, saveCall } from "./call.js";
import { type Attempt, checkpoint, type Examination, Permit } from "./checkpoint.js";
import { judge, notAllowed, parseArguments } from "./examine.js";
import { execute } from "./execution.js";
import type { Outcome, Refusal } from "./outcome.js";
import type { GateParts } from "./parts.js";
import type { Observation } from "./provenance/observation.js";
import type { AnyArgs } from "./tool.js";

interface NotRun {
  content?: undefined;
  result?: undefined;
  ticket: string;
  reason?: string;
}

/** The gate would not run the approved call. The ticket still waits. */
export interface ApprovalRefused extends NotRun {
  status: "refused";
  reason: string;
  problems?: Problem[];
}

/** Approved, but this process has no `run`; one that has will claim it. */
export interface Queued extends NotRun {
  status: "queued";
}

export interface AlreadyDecided extends NotRun {
  status: "already-decided";
}

export type Approval = Outcome | Queued | ApprovalRefused | AlreadyDecided;

const SCHEMA_TIMEOUT_MS = 10_000;

/** Approves a held call, edited or not. If this process can run it, the decision and the start are one transaction. */
export async function approveCall(
  parts: GateParts,
  ticket: TicketRow,
  reviewer: string,
  edit: unknown,
): Promise<Approval> {
  const { sessions, tickets } = parts;
  const { call, problem } = await sessions.write(ticket.conversation, (session) =>
    readApproved(parts, session, ticket, edit),
  );
  const tool = parts.tools.get(call.tool);

  const decide = async (
    session: Session,
    examination: Pick<Examination, "refusal"> | Examination,
  ): Promise<Approval | Permit> => {
    const current = await tickets.get(session, ticket.id);
    if (current.status !== "open") return { status: "already-decided", ticket: ticket.id };
    const started = "start" in examination ? await startApproved(parts, session, call, examination) : examination;
    if (!(started instanceof Permit) && started.refusal)
      return refuse(parts, session, current, reviewer, started.refusal);
    await tickets.decide(session, current, "approved", { reviewer, args: call.edited });
    if (started instanceof Permit) return started;
    saveCall(session, { ...call, status: "queued" });
    await publish(session, { type: "queued", ticket: summarise(current), reviewer });
    return { status: "queued", ticket: ticket.id };
  };

  const run = tool?.definition.run;
  if (!tool || !run || problem) {
    const refusal = problem ? { reason: problem } : await checkEdit(parts, ticket, call);
    return (await sessions.write(
      ticket.conversation,
      (session) => decide(session, { refusal }),
      "durable",
    )) as Approval;
  }
  const decision = await checkpoint(parts, { party: ticket.conversation, tool, call, runner: "here" }, decide);
  return decision instanceof Permit ? execute(parts, decision, run) : decision;
}

async function readApproved(
  parts: GateParts,
  session: Session,
  ticket: TicketRow,
  edit: unknown,
): Promise<{ call: Call; problem?: string }> {
  const call = { ...((await findCall(session, ticket.subject as string)) as Call), edited: undefined };
  if (edit === undefined) return { call };
  const { args, problem } = readArguments(edit);
  const restored = restoreArguments(args, session.memory.vault, parts.tools.get(call.tool), "reviewer");
  const edited = keepUntouched(args, restored, detailOf(ticket).args, call.args) as JsonObject;
  return { call: isDeepStrictEqual(edited, call.args) ? call : { ...call, edited }, problem };
}

/** Without the tool's `run`, an edit is checked as far as needs no record. All is checked again when it is claimed. */
async function checkEdit({ tools }: GateParts, ticket: TicketRow, call: Call): Promise<Refusal | undefined> {
  const { edited, conversation, user, role } = call;
  if (!edited) return undefined;
  const tool = tools.get(call.tool);
  const stored = detailOf(ticket).schema;
  const schema = tool?.schema ?? (stored && compileSchema<AnyArgs>("The ticket's schema", stored, { lenient: true }));
  const parsed = await parseArguments(schema, edited, SCHEMA_TIMEOUT_MS);
  if (parsed.refusal || !tool || tool.definition.load) return parsed.refusal;
  const { refusal } = await judge(tool, { args: parsed.args, conversation, user, role });
  // A rule that cannot be checked here may only lack the application's code.
  return refusal?.cause === "rules" ? refusal : undefined;
}

/** A person's yes answers the holds. It does not answer the allow-list, the schema, blocking rules or money budgets. */
async function startApproved(
  parts: GateParts,
  session: Session,
  call: Call,
  examination: Examination,
): Promise<Permit | { refusal: Refusal }> {
  const refusal =
    notAllowed(parts.tools.get(call.tool), call, session.row) ??
    examination.refusal ??
    (await mightRepeat(session, call, examination));
  const started = refusal ? { refusal } : await examination.start();
  if (started instanceof Permit) {
    const observation: Observation = { kind: "approval", tool: started.tool.facts, args: argumentsOf(call) };
    session.remember({ observation });
    session.remember({ decided: call.ticket as string });
  }
  return started;
}

async function mightRepeat(
  { db }: Session,
  { retryOf, edited }: Call,
  { doubt }: Examination,
): Promise<Refusal | undefined> {
  if (doubt)
    return { reason: `An earlier call may or may not have taken effect. Settle ticket ${doubt.ticket} first.` };
  if (retryOf === undefined || edited) return undefined;
  const first = await db.selectFrom("banister_tickets").select("status").where("id", "=", retryOf).executeTakeFirst();
  return first?.status === "approved"
    ? { reason: `This repeats the call of ticket ${retryOf}, which did take effect.` }
    : undefined;
}

async function refuse(
  { tickets }: GateParts,
  session: Session,
  ticket: TicketRow,
  reviewer: string,
  refusal: Refusal,
): Promise<ApprovalRefused> {
  await tickets.refuse(session, ticket, reviewer, refusal.reason);
  const { reason, problems } = session.mask({
    reason: refusal.reason,
    problems: refusal.problems,
  }) as unknown as Refusal;
  return { status: "refused", ticket: ticket.id, reason, ...(problems && { problems }) };
}

/** Claims an approved call for this process. If the gate refuses it, its ticket goes back to a person. */
export async function startQueued(parts: GateParts, attempt: Attempt): Promise<Permit | undefined> {
  const { call } = attempt;
  return checkpoint(parts, attempt, async (session, examination) => {
    if (examination.busy) return undefined;
    const current = await findCall(session, call.id);
    // The arguments that were examined must still be the ones approved.
    if (current?.status !== "queued" || !isDeepStrictEqual(current.edited, call.edited)) return undefined;
    const started = await startApproved(parts, session, call, examination);
    if (started instanceof Permit) return started;
    const ticket = await parts.tickets.get(session, call.ticket as string);
    await refuse(parts, session, ticket, detailOf(ticket).decision?.reviewer ?? "", started.refusal);
    saveCall(session, { ...current, status: "held", edited: undefined });
    return undefined;
  });
}

/** The approved calls that this process could run, each as the work that claims and runs it. */
export async function findQueued(parts: GateParts, limit: number): Promise<{ key: string; work(): Promise<void> }[]> {
  const runnable = [...parts.tools.values()].filter(({ definition }) => definition.run).map(({ facts }) => facts.name);
  if (runnable.length === 0) return [];
  const queued = await parts.sessions.store.run("read", (db) =>
    db
      .selectFrom("banister_calls")
      .select(["conversation", "id"])
      .where("status", "=", "queued")
      .where("tool", "in", runnable)
      .orderBy("updated_at")
      .limit(limit)
      .execute(),
  );
  return queued.map(({ conversation, id }) => ({
    key: JSON.stringify([conversation, id]),
    async work() {
      const call = await parts.sessions.write(conversation, (session) => findCall(session, id));
      const tool = call && parts.tools.get(call.tool);
      if (call?.status !== "queued" || !tool?.definition.run) return;
      const permit = await startQueued(parts, { party: conversation, tool, call, runner: "here" });
      if (permit) await execute(parts, permit, tool.definition.run);
    },
  }));
}
