import type { GateParts } from "../actions/parts.js";
import type { Observation } from "../actions/provenance/observation.js";
import type { Session } from "../audit/session.js";
import type { Party } from "../audit/sessions.js";
import { priceUsage, spendsOf } from "../budgets/pricing.js";
import type { Source } from "../core/check.js";
import { maskJson } from "../core/masking.js";
import type { Message } from "../core/message.js";
import { type ScreenContext, type Screening, UNREAD } from "../core/screen.js";
import type { Usage } from "../core/usage.js";
import type { Finding, Stage, Verdict } from "../core/verdict.js";
import type { Reason } from "../review/ticket.js";
import type { Memory } from "../store/memory.js";
import { asMaskingCheck, type Maskers } from "./maskers.js";
import type { Settings } from "./options.js";
import { restoreReply } from "./restore-reply.js";

export interface TextOptions {
  signal?: AbortSignal;
  /** What a reply may rest on or cite. */
  sources?: readonly Source[];
}

export interface DocumentOptions extends TextOptions {
  /** Names the document when a hold is explained, as in "the page at example.com". */
  label?: string;
  /** It holds private data. */
  private?: boolean;
}

/** A conversation made ready to screen text of one stage. */
export interface Prepared {
  context: ScreenContext;
  memory: Memory;
  /** What judges have used so far. */
  spent: Usage[];
}

interface Recording {
  /** The model will write this reply again, so nobody needs to review it. */
  regenerated?: boolean;
}

export const ROLE_OF_STAGE = { input: "user", document: "document", output: "assistant" } as const satisfies Record<
  Stage,
  Message["role"]
>;

type TextParts = Pick<GateParts, "sessions" | "ledger" | "tickets" | "handovers" | "provenanceOf">;

/** Screens a conversation's text and records each verdict. */
export class Texts {
  readonly #parts: TextParts;
  readonly #settings: Settings;
  readonly #maskers: Maskers;

  constructor(parts: TextParts, settings: Settings, maskers: Maskers) {
    this.#parts = parts;
    this.#settings = settings;
    this.#maskers = maskers;
  }

  async check(party: Party, stage: Stage, text: string, options: DocumentOptions = {}): Promise<Verdict> {
    const { sessions, handovers } = this.#parts;
    const { context, spent } = await this.prepare(party, stage, options);
    const pending = this.#settings.screens[stage].run(text, context);
    // While slow checks run, other processes must not run tools for this message either.
    const marked = stage === "input" && pending instanceof Promise && sessions.write(party, markChecking);
    const [screening] = await Promise.all([pending, marked]);

    return sessions.write(party, async (session) => {
      const { action } = screening.verdict;
      const allowed = action === "pass" || action === "redact";
      if (stage === "input") {
        await handovers.startTask(session);
        session.row.intake = allowed ? "open" : "refused";
      }
      // Only a message that passed may vouch. A document taints whether or not the application heeds its verdict.
      const observation: Observation | false =
        stage === "document"
          ? {
              kind: "document",
              text: screening.masked === UNREAD ? UNREAD : text,
              label: options.label,
              private: options.private,
            }
          : stage === "input" && allowed && { kind: "user", text };
      if (observation) session.remember({ observation });
      const verdict = await this.deliver(session, stage, screening, spent);
      const paused = stage === "input" && allowed && handovers.paused(session.row.paused_by);
      return paused
        ? {
            action: "review",
            reply: paused.reply,
            ticket: paused.ticket,
            findings: verdict.findings,
            scores: verdict.scores,
          }
        : verdict;
    });
  }

  async prepare(party: Party, stage: Stage, { signal, sources }: TextOptions = {}): Promise<Prepared> {
    const { sessions, provenanceOf } = this.#parts;
    const { row, memory } = await sessions.read(party);
    const spent: Usage[] = [];
    const context: ScreenContext = {
      stage,
      signal,
      history: memory.history,
      system: memory.system?.masked,
      user: row.user_id ?? undefined,
      sources: sources && (await this.#maskSources(party, memory, sources)),
      spend: (usage) => void spent.push(usage),
      originOf: (url) => provenanceOf(memory).originOf(url),
      mask: sessions.masker(party, memory, stage === "input" ? "user" : "model"),
      alsoMask: asMaskingCheck(this.#maskers.fromVault(memory.vault, stage !== "output")),
    };
    return { context, memory, spent };
  }

  /** Records a screening as a message of the conversation, and gives the verdict that the application sees. */
  async deliver(
    session: Session,
    stage: Stage,
    screening: Screening,
    spent: readonly Usage[],
    how?: Recording,
  ): Promise<Verdict> {
    const { masked, redacted, marks } = screening;
    const verdict = await this.record(session, stage, screening, spent, how);
    const text = verdict.text === undefined ? masked : redacted;
    const findings = text === masked ? marks : marks.map(withoutSpan);
    session.say({
      role: ROLE_OF_STAGE[stage],
      text,
      ...(findings.length > 0 && { findings }),
      ...(verdict.text === undefined && { withheld: true }),
    });
    if (stage !== "output" || verdict.text === undefined) return verdict;
    return { ...verdict, text: restoreReply(verdict.text, session.memory.vault, this.#settings.reveal) };
  }

  /** Logs a screening, charges its judges, and opens a ticket if a person is needed. */
  async record(
    session: Session,
    stage: Stage,
    { verdict, masked, redacted, marks }: Screening,
    spent: readonly Usage[],
    { regenerated }: Recording = {},
  ): Promise<Verdict> {
    await this.charge(session, spent);
    // Where a stage masks nothing the model gets the text as it is, but the log still does not.
    const forLog = (text: string): string => (this.#maskers.masksAt(stage) ? text : session.maskText(text));
    const text = forLog(masked);
    const findings = marks.map((mark) => ({
      ...(text === masked ? mark : withoutSpan(mark)),
      reason: forLog(mark.reason),
    }));
    const ticket =
      verdict.action === "review" && !regenerated
        ? await this.#parts.tickets.open(session, {
            kind: "text",
            subject: String(session.row.task),
            risk: "medium",
            reasons: findings.filter(({ action, observed }) => action === "review" && !observed).map(reasonOf),
            detail: { stage, text: forLog(redacted) },
            heldText: redacted,
          })
        : undefined;
    const { scores, route } = verdict;
    session.log(
      stage,
      {
        text,
        findings,
        scores,
        route,
        ticket,
        regenerated: regenerated || undefined,
        judges: spent.length > 0 ? spent : undefined,
      },
      verdict.action,
    );
    return verdict.action === "review" ? { ...verdict, ticket } : verdict;
  }

  async charge(session: Session, spent: readonly Usage[]): Promise<void> {
    const spends = spent.flatMap((usage) => spendsOf(priceUsage(usage, this.#settings.prices)));
    await this.#parts.ledger.settle(session.db, session.row, [], spends);
  }

  async #maskSources(party: Party, memory: Memory, sources: readonly Source[]): Promise<Source[]> {
    const find = this.#maskers.inDocument(memory.vault, false);
    const texts = (await maskJson(
      sources.map(({ text }) => text),
      find,
      this.#parts.sessions.masker(party, memory, "model"),
    )) as string[];
    return sources.map(({ id }, index) => ({ id, text: texts[index] as string }));
  }
}

function markChecking(session: Session): void {
  session.row.intake = "checking";
}

export function withoutSpan({ start: _start, end: _end, ...finding }: Finding): Finding {
  return finding;
}

export function reasonOf({ check, hazard, reason, score }: Finding): Reason {
  return { source: "check", check, hazard, reason, ...(score !== undefined && { score }) };
}
