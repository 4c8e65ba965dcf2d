import type { GateParts } from "../actions/parts.js";
import type { Observation } from "../actions/provenance/observation.js";
import { inspect, readView, type View } from "../audit/inspection.js";
import type { Session } from "../audit/session.js";
import type { Party } from "../audit/sessions.js";
import { priceUsage, readUsage, spendsOf } from "../budgets/pricing.js";
import type { Source } from "../core/check.js";
import { andThen } from "../core/deadline.js";
import { maskJson } from "../core/masking.js";
import type { Message } from "../core/message.js";
import { type ScreenContext, type Screening, UNREAD } from "../core/screen.js";
import type { Usage } from "../core/usage.js";
import type { Exposure } from "../core/vault.js";
import { type Finding, type Stage, type Verdict, withoutSpan } from "../core/verdict.js";
import type { Reason } from "../review/ticket.js";
import type { Memory } from "../store/memory.js";
import { assertSources } from "./identifiers.js";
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

interface Job {
  stage: Stage;
  text: string;
  options: TextOptions;
  /** Written as soon as a check turns out to be slow. */
  meanwhile?: ((session: Session) => void) | undefined;
  /** Who has met the values in it, if not whoever the stage implies. */
  exposure?: Exposure;
}

interface Screened extends Pick<ScreenContext, "sources"> {
  screening: Screening;
  spent: readonly Usage[];
}

/** What the log says of a text besides its screening. */
interface Recording
  extends Pick<ScreenContext, "sources">,
    Pick<DocumentOptions, "private">,
    Pick<Message, "delegated"> {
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

  check(party: Party, stage: Stage, text: string, options: DocumentOptions = {}): Promise<Verdict> {
    // While slow checks run, other processes must not run tools for this message either.
    const meanwhile = stage === "input" ? markChecking : undefined;
    return this.screen(party, { stage, text, options, meanwhile }, (session, screened) =>
      this.#conclude(session, stage, text, options, screened),
    );
  }

  /** Checks a prompt that a tool passed on as an input. The model wrote it, so it has none of the user's authority. */
  checkDelegated(party: Party, text: string, options: TextOptions = {}): Promise<Verdict> {
    return this.screen(party, { stage: "input", text, options, exposure: "model" }, (session, screened) => {
      const { screening, spent, sources } = screened;
      if (screening.verdict.text === undefined) session.row.intake = "refused";
      // The tool may have fetched this text, and its result is not in yet.
      session.remember({ observation: untrusted(text, screening, { label: "a tool's prompt" }) });
      return this.deliver(session, "input", screening, spent, { sources, delegated: true });
    });
  }

  /** Screens a text, and has `record` deal with the screening in a session. */
  screen<Result>(
    party: Party,
    { stage, text, options, meanwhile, exposure }: Job,
    record: (session: Session, screened: Screened) => Promise<Result>,
  ): Promise<Result> {
    assertSources(options.sources);
    const screen = this.#settings.screens[stage];
    return inspect<Screened, Result>(this.#parts.sessions, party, {
      size: (options.sources ?? []).reduce((sum, source) => sum + source.text.length, text?.length ?? 0),
      look: (view) =>
        andThen(this.prepareFrom(view, stage, options, exposure), ({ context, spent }) =>
          andThen(screen.run(text, context), (screening) => ({ screening, spent, sources: context.sources })),
        ),
      meanwhile,
      record,
    });
  }

  async prepare(party: Party, stage: Stage, options: TextOptions = {}): Promise<Prepared> {
    assertSources(options.sources);
    return this.prepareFrom(await readView(this.#parts.sessions, party), stage, options);
  }

  prepareFrom(
    view: View,
    stage: Stage,
    { signal, sources }: TextOptions = {},
    exposure: Exposure = stage === "input" ? "user" : "model",
  ): Prepared | Promise<Prepared> {
    const { row, memory } = view;
    const spent: Usage[] = [];
    return andThen(sources && this.#maskSources(view, sources), (masked) => {
      const context: ScreenContext = {
        stage,
        signal,
        history: memory.history,
        system: memory.system?.masked,
        user: row.user_id ?? undefined,
        sources: masked,
        spend: (usage) => void spent.push(readUsage({ usage }) ?? { model: usage?.model }),
        originOf: (url) => this.#parts.provenanceOf(memory).originOf(url),
        mask: view.masker(exposure),
        alsoMask: asMaskingCheck(this.#maskers.fromVault(memory.vault, stage !== "output")),
      };
      return { context, memory, spent };
    });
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
      ...(how?.delegated && { delegated: true }),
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
    { regenerated, sources, ...more }: Recording = {},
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
            detail: { stage, text: forLog(redacted), delegated: more.delegated },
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
        sources: sources && session.mask(sources),
        ...more,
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

  async #conclude(
    session: Session,
    stage: Stage,
    text: string,
    options: DocumentOptions,
    { screening, spent, sources }: Screened,
  ): Promise<Verdict> {
    const { handovers } = this.#parts;
    const { action } = screening.verdict;
    const allowed = action === "pass" || action === "redact";
    if (stage === "input") {
      await handovers.startTask(session);
      session.row.intake = allowed ? "open" : "refused";
    }
    // Only a message that passed may vouch. A document taints whether or not the application heeds its verdict.
    const observation: Observation | false =
      stage === "document"
        ? untrusted(text, screening, options)
        : stage === "input" && allowed && { kind: "user", text };
    if (observation) session.remember({ observation });
    const verdict = await this.deliver(session, stage, screening, spent, { sources, private: options.private });
    const paused = stage === "input" && allowed && handovers.paused(session.row.paused_by);
    if (!paused) return verdict;
    const { findings, scores } = verdict;
    return { action: "review", reply: paused.reply, ticket: paused.ticket, findings, scores };
  }

  #maskSources({ memory, masker }: View, sources: readonly Source[]): Source[] | Promise<Source[]> {
    const find = this.#maskers.inDocument(memory.vault, false);
    const given = sources.map(({ text }) => text);
    return andThen(maskJson(given, find, masker("model")), (texts) =>
      sources.map(({ id }, index) => ({ id, text: (texts as string[])[index] as string })),
    );
  }
}

function untrusted(text: string, { masked }: Screening, options: DocumentOptions): Observation {
  return { kind: "document", text: masked === UNREAD ? UNREAD : text, label: options.label, private: options.private };
}

export function markChecking(session: Session): void {
  session.row.intake = "checking";
}

export function reasonOf({ check, hazard, reason, score }: Finding): Reason {
  return { source: "check", check, hazard, reason, ...(score !== undefined && { score }) };
}
