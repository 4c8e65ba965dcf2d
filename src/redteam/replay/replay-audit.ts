import { runAsTool } from "../../actions/delegation.js";
import { Recall } from "../../adapters/history-memory.js";
import { UNCHECKED_READ } from "../../adapters/history-screening.js";
import type { AuditEvent } from "../../audit/event.js";
import type { Source } from "../../core/check.js";
import { type Json, mapText } from "../../core/json.js";
import type { Usage } from "../../core/usage.js";
import type { Stage, Verdict } from "../../core/verdict.js";
import type { Conversation } from "../../guard/conversation.js";
import { Guard } from "../../guard/guard.js";
import type { GuardOptions } from "../../guard/options.js";
import type { Memory } from "../../store/memory.js";
import { passTurn, rehearsalGuard, type StepDecision } from "./rehearsal-guard.js";

/** A logged decision, beside what the new policy would have decided. */
export interface AuditStep extends StepDecision {
  /** The id of the log entry. */
  event: number;
  at: string;
  /** The tool's name, or the stage of a text. */
  subject: string;
  was: StepDecision["action"];
}

const ACTIONS: Record<string, StepDecision["action"]> = {
  run: "pass",
  pass: "pass",
  redact: "pass",
  held: "review",
  review: "review",
};

/**
 * Replays each conversation that was active since `since`, from its start, and gives the decisions made since then.
 * Masked values are restored in memory only. Conversations that began on one day share that day's budgets.
 */
export async function* replayAudit(
  stored: Guard,
  policy: GuardOptions,
  since: Date,
): AsyncGenerator<{ id: string; steps: AuditStep[] }> {
  const firstDays = new Map<string, string>();
  for await (const { conversation, at, erased } of stored.audit.export({ since })) {
    if (conversation !== undefined && !erased && !firstDays.has(conversation))
      firstDays.set(conversation, at.slice(0, 10));
  }
  let today: { day: string; guard: Guard } | undefined;
  try {
    for (const [id, day] of firstDays) {
      if (today?.day !== day) {
        await today?.guard.close();
        today = { day, guard: rehearsalGuard(policy) };
      }
      const { memory } = await Guard.runtimeOf(stored).use(({ parts }) => parts.sessions.read(id));
      const replay = new ConversationReplay(today.guard, id, memory);
      await replay.play(await stored.audit.search({ conversation: id }));
      yield { id, steps: replay.steps.filter(({ at }) => new Date(at) >= since) };
    }
  } finally {
    await today?.guard.close();
  }
}

/** Feeds one conversation's log entries to a guard with the new policy. */
class ConversationReplay {
  readonly steps: AuditStep[] = [];
  readonly #guard: Guard;
  readonly #memory: Memory;
  readonly #options: { id: string; user?: string; system?: string; trustSystem?: boolean };
  readonly #argsByCall = new Map<Json | undefined, Json>();
  readonly #handedBack = new Set<Json | undefined>();
  #stopped: StepDecision | undefined;

  constructor(guard: Guard, id: string, memory: Memory) {
    this.#guard = guard;
    this.#memory = memory;
    this.#options = { id };
  }

  async play(events: readonly AuditEvent[]): Promise<void> {
    this.#options.user = events.find(({ user }) => user !== undefined)?.user;
    for (const [index, event] of events.entries()) {
      if (event.erased) continue;
      const { type, data } = event;
      if (type === "system") {
        Object.assign(this.#options, { system: this.#restore(data.text), trustSystem: data.trusted !== false });
      } else if (type === "model.response") {
        this.#stopped ??= await passTurn(this.#chat(), (data.usage ?? undefined) as Usage | undefined);
      } else if (type === "call.decided") await this.#decide(event);
      else if (type === "call.finished") await this.#finish(event, events[index - 1]);
      else if (type === "admin") await this.#followDoor(event);
      else if (type === "input" || type === "document" || type === "output") {
        await this.#screen(type, event, isResultOf(event, events[index + 1]));
      }
    }
  }

  async #screen(stage: Stage, event: AuditEvent, isResult: boolean): Promise<void> {
    // A reply was written with placeholders; anything else was masked on its way in.
    const text = String(stage === "output" ? event.data.text : this.#restore(event.data.text));
    const { delegated } = event.data;
    if (stage === "input" && !delegated) this.#stopped = undefined;
    const sources = (this.#restore(event.data.sources) ?? undefined) as Source[] | undefined;
    const options = { sources, private: event.data.private === true };
    const chat = this.#chat();
    const check = (): Promise<Verdict> => (isResult ? this.#guard.check(stage, text) : chat[stage](text, options));
    const verdict = await (delegated ? runAsTool(chat.id, check) : check());
    this.#note(event, stage, decisionOf(verdict));
  }

  async #decide(event: AuditEvent): Promise<void> {
    const { callId, tool, role, record, ticket, tools } = event.data;
    const args = this.#restore(event.data.args);
    const chat = this.#chat(typeof role === "string" ? role : undefined, tools as string[] | undefined);
    if (this.#handedBack.delete(callId) && ticket === undefined) return;
    const isKnown = this.#argsByCall.has(callId);
    // Another call under a used id is blocked whatever the policy.
    if (isKnown && ticket === undefined && event.action === "blocked") return;
    const isSecondLook = isKnown && ticket !== undefined;
    this.#argsByCall.set(callId, args);
    if (isSecondLook) {
      if (event.action === "run") await chat.observe(String(tool), args, { approved: true });
      return;
    }
    const given = { record: this.#restore(record) ?? undefined };
    this.#note(event, String(tool), this.#stopped ?? (await chat.assess(String(tool), args, given)));
  }

  /** The entry before a finished call has all of its result; its own has only what the checks let through. */
  async #finish(event: AuditEvent, previous: AuditEvent | undefined): Promise<void> {
    const { callId, tool, content } = event.data;
    // The application gave a released call to the gate to run, so it has no result yet and is decided once more.
    if (event.action === "handed-back") return void this.#handedBack.add(callId);
    const text = String(previous && isResultOf(previous, event) ? previous.data.text : content);
    const recorded = { result: this.#restore(asObject(text) ?? text), error: event.action !== "done" };
    await this.#chat().observe(String(tool), this.#argsByCall.get(callId) ?? {}, recorded);
  }

  /** What a door told the conversation by itself. */
  async #followDoor({ action, data }: AuditEvent): Promise<void> {
    const observation = action === UNCHECKED_READ && this.#memory.observations[Number(data.observation)];
    if (!observation && action !== "mcp.task") return;
    await Recall.during(this.#chat(), (recall) =>
      recall.write((session) =>
        observation ? session.remember({ observation }) : recall.engine.parts.handovers.startTask(session),
      ),
    );
  }

  #note({ id, at, action: logged = "" }: AuditEvent, subject: string, { action, reason }: StepDecision): void {
    this.steps.push({ event: id, at, subject, was: ACTIONS[logged] ?? "block", action, reason });
  }

  #chat(role?: string, narrowed?: string[]): Conversation {
    // The new policy may have dropped some of them.
    const tools = narrowed?.filter((name) => Guard.runtimeOf(this.#guard).settings.tools.has(name));
    return this.#guard.conversation({ ...this.#options, role, tools });
  }

  #restore(value: Json | undefined): Json {
    return mapText(value ?? null, (text) => this.#memory.vault.restore(text, () => true));
  }
}

/** A result is screened and its call finished in one transaction. */
function isResultOf(event: AuditEvent, next: AuditEvent | undefined): boolean {
  return event.type === "document" && next?.type === "call.finished" && next.action !== "unknown";
}

/** Only text that is exactly how an object is logged, so that a repeated key cannot be lost here. */
function asObject(text: string): Json | undefined {
  try {
    const value: Json = JSON.parse(text);
    return typeof value === "object" && JSON.stringify(value) === text ? value : undefined;
  } catch {
    return undefined;
  }
}

function decisionOf({ action, findings }: Verdict): StepDecision {
  const reasons = findings.filter((finding) => finding.action === action).map(({ reason }) => reason);
  return { action: ACTIONS[action] ?? "block", reason: [...new Set(reasons)].join(" ") || "Nothing holds it." };
}
