import type { Caller } from "../audit/sessions.js";
import { readUsage } from "../budgets/pricing.js";
import { isTimeout, withDeadline } from "../core/deadline.js";
import { assertKnownKeys } from "../core/options.js";
import type { Usage } from "../core/usage.js";
import type { Engine } from "./engine.js";
import { HandoverError } from "./handover-error.js";
import { closeTurn, openTurn, type TurnEnding, type TurnRequest } from "./turn-accounts.js";

/** What the function that calls the model is given. */
export interface Turn {
  /** Tell the model these: which calls still wait for a person, and what was decided since its last turn. */
  notices: string[];
  /** Aborts when the task's time is up. */
  signal: AbortSignal;
  /** Gives the usage, where the reply does not hold it in a form that Banister knows. */
  report(usage: Usage): void;
}

export interface TurnOptions<Reply = unknown> extends TurnRequest {
  /** What to log of the reply. Default: all of it, unless it is a stream. */
  logged?(reply: Reply): unknown;
}

/** One model call: reserves its budget, logs it, and settles what it used. */
export async function takeTurn<Reply>(
  engine: Engine,
  caller: Caller,
  callModel: (turn: Turn) => Reply | Promise<Reply>,
  options: TurnOptions<Reply>,
): Promise<Reply> {
  assertKnownKeys("`chat.turn`", options, ["model", "reserve", "request", "logged"]);
  const { sessions, handovers } = engine.parts;
  const { turn, notices, clock } = await openTurn(engine, caller, options);
  let usage: Usage | undefined;
  const readFrom = (replyOrEvent: unknown): void => {
    const more = readUsage(replyOrEvent);
    if (more) usage = { ...usage, ...more };
  };
  const end = (ending: TurnEnding): Promise<void> => closeTurn(engine, caller, () => turn, { ...ending, usage });

  const controller = new AbortController();
  let reply: Reply;
  try {
    const pending = callModel({ notices, signal: controller.signal, report: (given) => readFrom({ usage: given }) });
    reply = await (clock ? withDeadline(pending, { what: "The model", timeoutMs: clock.leftMs, controller }) : pending);
  } catch (error) {
    await end({ error });
    if (!clock || !isTimeout(error) || !controller.signal.aborted) throw error;
    throw new HandoverError(await sessions.write(caller, (session) => handovers.limitReached(session, clock.limit)));
  }
  if (isStream(reply)) return meterStream(reply, readFrom, () => end({ reply: options.logged?.(reply) }));
  if (!usage) readFrom(reply);
  await end({ reply: options.logged ? options.logged(reply) : reply });
  return reply;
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
