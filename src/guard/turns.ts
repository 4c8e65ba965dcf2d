import type { GateParts } from "../actions/parts.js";
import type { Session } from "../audit/session.js";
import type { Caller } from "../audit/sessions.js";
import type { Charge, Spend } from "../budgets/ledger.js";
import type { Prices } from "../budgets/limits.js";
import { priceUsage, readUsage, spendsOf } from "../budgets/pricing.js";
import { isTimeout, withDeadline } from "../core/deadline.js";
import { invalidOption, messageOf } from "../core/errors.js";
import { assertKnownKeys, assertPositive } from "../core/options.js";
import type { Usage } from "../core/usage.js";
import { HandoverError } from "./handover-error.js";

/** What the function that calls the model is given. */
export interface Turn {
  /** Tell the model these: which calls still wait for a person, and what was decided since its last turn. */
  notices: string[];
  /** Aborts when the task's time is up. */
  signal: AbortSignal;
  /** Gives the usage, where the reply does not hold it in a form that Banister knows. */
  report(usage: Usage): void;
}

export interface TurnOptions<Reply = unknown> {
  /** For the log and for `prices`, if the reply does not name it. */
  model?: string;
  /** The most that this call can use. It must fit the budgets. Left out, an estimate is reserved. */
  reserve?: { tokens?: number; cost?: number };
  /** Logged, masked. The conversation's own messages are in the log already. */
  request?: unknown;
  /** What to log of the reply. Default: all of it, unless it is a stream. */
  logged?(reply: Reply): unknown;
}

const CHARACTERS_PER_TOKEN = 4;
const ESTIMATED_REPLY_TOKENS = 1000;

/** One model call: reserves its budget, logs it, and settles what it used. */
export async function takeTurn<Reply>(
  parts: GateParts,
  prices: Prices,
  caller: Caller,
  callModel: (turn: Turn) => Reply | Promise<Reply>,
  options: TurnOptions<Reply>,
): Promise<Reply> {
  const { sessions, ledger, handovers } = parts;
  assertKnownKeys("`chat.turn`", options, ["model", "reserve", "request", "logged"]);
  assertPositive("`reserve.tokens`", options.reserve?.tokens);
  assertPositive("`reserve.cost`", options.reserve?.cost);
  const { handover, charges, notices, clock } = await sessions.write(caller, async (session) => {
    const admitted = await handovers.admit(session, [
      { meter: "turns", amount: 1 },
      ...reservation(parts, session, prices, options),
    ]);
    return {
      ...admitted,
      notices: admitted.handover ? [] : begin(session, options),
      clock: ledger.taskClock(session.row),
    };
  });
  if (handover) throw new HandoverError(handover);

  const startedAt = Date.now();
  let usage: Usage | undefined;
  const report = (more: Usage | undefined): void => {
    if (more) usage = { ...usage, ...more };
  };
  const end = async (ending: Ending): Promise<void> => {
    const used = usage && { model: options.model, ...usage };
    const priced = await sessions.write(caller, (session) =>
      settle(parts, session, prices, charges, used, startedAt, ending),
    );
    if (!priced && !("error" in ending)) {
      throw invalidOption(
        "There is a `cost` budget, but the model reported no cost and has no price.",
        "Set `prices`, per million tokens.",
      );
    }
  };

  const controller = new AbortController();
  let reply: Reply;
  try {
    const pending = callModel({
      notices,
      signal: controller.signal,
      report: (given) => report(readUsage({ usage: given })),
    });
    reply = await (clock ? withDeadline(pending, { what: "The model", timeoutMs: clock.leftMs, controller }) : pending);
  } catch (error) {
    await end({ error });
    if (!clock || !isTimeout(error) || !controller.signal.aborted) throw error;
    throw new HandoverError(await sessions.write(caller, (session) => handovers.limitReached(session, clock.limit)));
  }
  if (isStream(reply))
    return meterStream(
      reply,
      (event) => report(readUsage(event)),
      () => end({ reply: options.logged?.(reply) }),
    );
  usage ??= readUsage(reply);
  await end({ reply: options.logged ? options.logged(reply) : reply });
  return reply;
}

type Ending = { reply: unknown } | { error: unknown };

function reservation(
  { ledger }: GateParts,
  { memory }: Session,
  prices: Prices,
  { model, reserve }: TurnOptions<never>,
): Spend[] {
  if (!ledger.limits("tokens") && !ledger.limits("cost")) return [];
  const characters = memory.history.reduce((sum, { text }) => sum + text.length, memory.system?.text.length ?? 0);
  const guess = {
    model,
    inputTokens: Math.ceil(characters / CHARACTERS_PER_TOKEN),
    outputTokens: ESTIMATED_REPLY_TOKENS,
  };
  const { tokens, cost = 0 } = priceUsage(reserve?.tokens ? { model, outputTokens: reserve.tokens } : guess, prices);
  return [
    { meter: "tokens", amount: tokens, estimate: !reserve?.tokens },
    { meter: "cost", amount: reserve?.cost ?? cost, estimate: !reserve?.cost },
  ];
}

function begin(session: Session, { model, request }: TurnOptions<never>): string[] {
  const { row, memory } = session;
  const news = memory.messages.slice(row.messages_told).flatMap(({ role, text }) => {
    if (role === "reviewer") return `A colleague wrote to the user: ${text}`;
    return role === "notice" ? text : [];
  });
  const waits = [...memory.waiting].map(
    ([ticket, tool]) => `The ${tool} call of ticket ${ticket} is still waiting for a person. It has not run.`,
  );
  row.in_turn = 0;
  row.messages_told = memory.messages.length;
  session.log("model.request", {
    turn: row.turn + 1,
    model,
    messages: memory.history.length,
    request: session.maskAnything(request),
  });
  return [...news, ...waits];
}

/** Gives false if a `cost` budget could not be charged. */
async function settle(
  { ledger }: GateParts,
  session: Session,
  prices: Prices,
  charges: readonly Charge[],
  usage: Usage | undefined,
  startedAt: number,
  ending: Ending,
): Promise<boolean> {
  const { row } = session;
  const failed = "error" in ending;
  const ms = Date.now() - startedAt;
  const spent = usage && priceUsage(usage, prices);
  // A reply that says nothing of its usage keeps its reservation: it was not free.
  const returned = spent || failed ? charges.filter(({ meter }) => meter === "tokens" || meter === "cost") : [];
  await ledger.settle(session.db, row, returned, [
    ...(spent ? spendsOf(spent) : []),
    { meter: "seconds", amount: ms / 1000 },
  ]);
  row.turn += 1;
  if (!failed) row.in_turn = 1;
  const outcome = failed
    ? { error: session.maskText(messageOf(ending.error)) }
    : { reply: session.maskAnything(ending.reply) };
  session.log(
    "model.response",
    { turn: row.turn, ms, usage, cost: spent?.cost, ...outcome },
    failed ? "failed" : "done",
  );
  return !spent || spent.cost !== undefined || !ledger.limits("cost");
}

function isStream<T>(reply: T): reply is T & AsyncIterable<unknown> {
  return typeof (reply as Partial<AsyncIterable<unknown>> | undefined)?.[Symbol.asyncIterator] === "function";
}

/** A stream gives its usage last, so its turn ends when it has been read. It stays the same object, with its methods. */
function meterStream<T extends AsyncIterable<unknown>>(
  stream: T,
  onEvent: (event: unknown) => void,
  onEnd: () => Promise<void>,
): T {
  const events = { [Symbol.asyncIterator]: stream[Symbol.asyncIterator].bind(stream) };
  let ended: Promise<void> | undefined;
  async function* metered(): AsyncGenerator<unknown> {
    try {
      for await (const event of events) {
        onEvent(event);
        yield event;
      }
    } finally {
      ended ??= onEnd();
      await ended;
    }
  }
  return Object.defineProperty(stream, Symbol.asyncIterator, { value: metered, configurable: true });
}
