import type { Proposal } from "../actions/admission.js";
import { findOriginal } from "../actions/call.js";
import { Permit } from "../actions/checkpoint.js";
import { isInsideTool } from "../actions/delegation.js";
import { execute, finish, type Report, type Run } from "../actions/execution.js";
import { passGate } from "../actions/gate.js";
import type { Outcome } from "../actions/outcome.js";
import type { AnyArgs } from "../actions/tool.js";
import type { Caller } from "../audit/sessions.js";
import { GuardError } from "../core/errors.js";
import { KeyedQueue } from "../core/keyed-queue.js";
import type { Verdict } from "../core/verdict.js";
import type { Engine } from "./engine.js";
import { callerKey } from "./identifiers.js";
import { markChecking, type TextOptions } from "./texts.js";

/** Leave to run one call outside Banister, once. Its lock is held until it is reported or the tool's timeout passes. */
export interface Claim {
  status: "claimed";
  /** Report under this id. */
  callId: string;
  /** What to run it with: parsed, with real values, and as the reviewer edited them. */
  args: AnyArgs;
  idempotencyKey: string;
}

/** Keeps tool calls behind the checks on the message that led to them. */
export class Calls {
  readonly #engine: Engine;
  readonly #inputs = new KeyedQueue();
  readonly #unrecorded: Set<string>;

  constructor(engine: Engine, unrecordedInputs: Set<string>) {
    this.#engine = engine;
    this.#unrecorded = unrecordedInputs;
  }

  input(caller: Caller, text: string, options: TextOptions | undefined): Promise<Verdict> {
    if (isInsideTool(caller.id)) return this.#engine.texts.checkDelegated(caller, text, options);
    const key = callerKey(caller);
    return this.#inputs.run(key, async () => {
      try {
        const verdict = await this.#engine.texts.check(caller, "input", text, options);
        this.#unrecorded.delete(key);
        return verdict;
      } catch (error) {
        const code = error instanceof GuardError && error.code;
        // Nothing of a stranger's can run anyway, and strangers must not be able to grow this set.
        if (code !== "WRONG_USER") this.#unrecorded.add(key);
        if (code !== "STORE_UNAVAILABLE") await this.#recordUnchecked(caller, key).catch(() => {});
        throw error;
      }
    });
  }

  async call(caller: Caller, proposal: Proposal, givenRun: Run | undefined): Promise<Outcome> {
    const { parts } = this.#engine;
    const run = givenRun ?? parts.tools.get(proposal.name)?.definition.run;
    await this.#afterInput(caller);
    const decision = await passGate(parts, { ...proposal, caller, runner: run ? "here" : "nobody" });
    return decision instanceof Permit ? execute(parts, decision, run as Run) : decision;
  }

  async claim(caller: Caller, proposal: Proposal, waitMs: number, adoptable: boolean): Promise<Claim | Outcome> {
    await this.#afterInput(caller);
    const decision = await passGate(this.#engine.parts, {
      ...proposal,
      caller,
      runner: adoptable ? "outside-or-here" : "outside",
      waitMs,
    });
    if (!(decision instanceof Permit)) return decision;
    const { args, idempotencyKey } = decision.context;
    return { status: "claimed", callId: decision.call.id, args, idempotencyKey };
  }

  async report(caller: Caller, callId: string, given: Report): Promise<Outcome> {
    const { parts } = this.#engine;
    const report = readReport(given);
    const call = await parts.sessions.write(caller, (session) => findOriginal(session, callId));
    if (!call?.run?.outside) {
      throw new GuardError("NOT_FOUND", {
        problem: `No call ${JSON.stringify(callId)} was claimed in this conversation.`,
        nextStep: "Report only what `claim` gave you leave to run.",
      });
    }
    return call.status === "running" || call.doubted ? finish(parts, call, report) : (call.outcome as Outcome);
  }

  async #afterInput(caller: Caller): Promise<void> {
    const key = callerKey(caller);
    await this.#inputs.drained(key);
    if (this.#unrecorded.has(key)) await this.#inputs.run(key, () => this.#recordUnchecked(caller, key));
  }

  /** Once the store knows, it stops calls in every process, until an input passes in any of them. */
  async #recordUnchecked(caller: Caller, key: string): Promise<void> {
    if (!this.#unrecorded.has(key)) return;
    await this.#engine.parts.sessions.write(caller, markChecking);
    this.#unrecorded.delete(key);
  }
}

/** Many clients give both keys and leave one empty. With neither, nobody knows whether money moved. */
function readReport(given: Report): Report {
  const report: { result?: unknown; error?: unknown } = Object(given);
  if ("result" in report && (report.error ?? undefined) === undefined) return { result: report.result };
  if ("error" in report) return { error: report.error };
  throw new GuardError("INVALID_INPUT", {
    problem: "The report has neither `result` nor `error`.",
    nextStep: "Pass `{ result }` if the tool ran, or `{ error }` if it failed.",
  });
}
