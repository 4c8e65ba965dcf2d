import { randomUUID } from "node:crypto";
import type { Session } from "../audit/session.js";
import type { Caller } from "../audit/sessions.js";
import type { Charge, Ledger } from "../budgets/ledger.js";
import { priceUsage, readUsage, spendsOf } from "../budgets/pricing.js";
import { GuardError, invalidOption, messageOf } from "../core/errors.js";
import { toJson } from "../core/json.js";
import { assertPositive } from "../core/options.js";
import type { Usage } from "../core/usage.js";
import type { Engine } from "./engine.js";
import { HandoverError } from "./handover-error.js";

export interface TurnRequest {
  /** For the log and for `prices`, if the reply does not name it. */
  model?: string;
  /** The most that this call can use. It must fit the budgets. Left out, an estimate is reserved. */
  reserve?: { tokens?: number; cost?: number };
  /** Logged, masked. The conversation's own messages are in the log already. */
  request?: unknown;
}

/** How a model call ended. It failed if it has an `error`. */
export interface TurnEnding {
  usage?: Usage | undefined;
  /** Logged, masked. */
  reply?: unknown;
  error?: unknown;
}

/** A model call that has been admitted and not yet settled. */
export interface OpenTurn {
  model: string | undefined;
  charges: Charge[];
  startedAt: number;
  /** How many messages its notices cover. */
  messages: number;
}

interface Opened {
  turn: OpenTurn;
  notices: string[];
  clock: ReturnType<Ledger["taskClock"]>;
}

/** Reserves and logs a model call, or throws a `HandoverError`. With `key`, any process can then close it. */
export async function openTurn(
  { parts, forecast }: Engine,
  caller: Caller,
  given: TurnRequest,
  key?: string,
): Promise<Opened> {
  const { sessions, ledger, handovers } = parts;
  const { model, reserve, request } = given;
  assertPositive("`reserve.tokens`", reserve?.tokens);
  assertPositive("`reserve.cost`", reserve?.cost);
  const opened = await sessions.write(caller, async (session) => {
    const { row, memory } = session;
    const metered =
      ledger.limits("tokens") || ledger.limits("cost") ? forecast.reservation(memory, model, reserve) : [];
    const { handover, charges } = await handovers.admit(session, [{ meter: "turns", amount: 1 }, ...metered]);
    if (handover) return new HandoverError(handover);
    const turn = { model, charges, startedAt: Date.now(), messages: memory.messages.length };
    if (key) session.remember({ note: { key, value: toJson(turn) } });
    row.in_turn = 0;
    session.log("model.request", {
      turn: row.turn + 1,
      model,
      messages: memory.history.length,
      request: session.maskAnything(request),
    });
    return { turn, notices: noticesOf(session), clock: ledger.taskClock(row) };
  });
  // Thrown only now, so that the handover's ticket is committed.
  if (opened instanceof HandoverError) throw opened;
  return opened;
}

/** Settles what a model call used, and logs how it ended. `find` gives nothing if it was settled already. */
export async function closeTurn(
  { parts, settings, forecast }: Engine,
  caller: Caller,
  find: (session: Session) => OpenTurn | undefined,
  ending: TurnEnding,
): Promise<void> {
  const { sessions, ledger } = parts;
  const failed = "error" in ending;
  const unpriced = await sessions.write(caller, async (session) => {
    const { row } = session;
    const turn = find(session);
    if (!turn) return false;
    const ms = Date.now() - turn.startedAt;
    const usage = ending.usage && { model: turn.model, ...ending.usage };
    const spent = usage && priceUsage(usage, settings.prices);
    if (spent) forecast.learn(session.memory, spent);
    // A reply that says nothing of its usage keeps its reservation: it was not free.
    const returned = spent || failed ? turn.charges.filter(({ meter }) => meter === "tokens" || meter === "cost") : [];
    await ledger.settle(session.db, row, returned, [
      ...(spent ? spendsOf(spent) : []),
      { meter: "seconds", amount: ms / 1000 },
    ]);
    row.turn += 1;
    if (!failed) Object.assign(row, { in_turn: 1, messages_told: Math.max(row.messages_told, turn.messages) });
    const said = failed
      ? { error: session.maskText(messageOf(ending.error)) }
      : { reply: session.maskAnything(ending.reply) };
    session.log(
      "model.response",
      { turn: row.turn, ms, usage, cost: spent?.cost, ...said },
      failed ? "failed" : "done",
    );
    return spent !== undefined && spent.cost === undefined;
  });
  if (unpriced && !failed && ledger.limits("cost")) {
    throw invalidOption(
      "There is a `cost` budget, but the model reported no cost and has no price.",
      "Set `prices`, per million tokens.",
    );
  }
}

/** The first half of a turn whose second half may reach another process. */
export async function beginTurn(
  engine: Engine,
  caller: Caller,
  request: TurnRequest,
): Promise<{ turnId: string; notices: string[] }> {
  const turnId = randomUUID();
  return { turnId, notices: (await openTurn(engine, caller, request, `turn ${turnId}`)).notices };
}

export function endTurn(
  engine: Engine,
  caller: Caller,
  turnId: string,
  { usage, reply, error }: TurnEnding,
): Promise<void> {
  const key = `turn ${turnId}`;
  const takeOnce = (session: Session): OpenTurn | undefined => {
    const turn = session.memory.notes.get(key) as OpenTurn | null | undefined;
    if (turn === undefined) {
      throw new GuardError("NOT_FOUND", {
        problem: "This conversation has no such turn.",
        nextStep: "Pass the id that `beginTurn` gave.",
      });
    }
    if (turn) session.remember({ note: { key, value: null } });
    return turn ?? undefined;
  };
  return closeTurn(engine, caller, takeOnce, {
    usage: readUsage({ usage }) ?? readUsage(reply),
    ...(error === undefined ? { reply } : { error }),
  });
}

function noticesOf({ row, memory }: Session): string[] {
  const news = memory.messages.slice(row.messages_told).flatMap(({ role, text }) => {
    if (role === "reviewer") return `A colleague wrote to the user: ${text}`;
    return role === "notice" ? text : [];
  });
  const waits = [...memory.waiting].map(
    ([ticket, tool]) => `The ${tool} call of ticket ${ticket} is still waiting for a person. It has not run.`,
  );
  return [...news, ...waits];
}
