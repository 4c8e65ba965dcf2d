import type { Caller } from "../audit/sessions.js";
import type { Check } from "../core/check.js";
import { andThen } from "../core/deadline.js";
import { GuardError } from "../core/errors.js";
import { PLACEHOLDER } from "../core/placeholders.js";
import type { Screening } from "../core/screen.js";
import { sentenceEnds } from "../core/sentences.js";
import { type Segment, SegmentScreen } from "../core/stream-screen.js";
import { SentenceCutter } from "../core/stream-sentences.js";
import { Vault } from "../core/vault.js";
import { type Finding, type Verdict, withoutSpan } from "../core/verdict.js";
import type { Engine } from "./engine.js";
import { asMaskingCheck } from "./maskers.js";
import { restoreReply } from "./restore-reply.js";
import type { Prepared } from "./texts.js";

const LONGEST_REPLY = 10_000_000;

/** Checks one reply piece by piece, and then records it as one message. */
export class StreamCheck {
  /** The verdict is a refusal whatever follows, and no person needs the rest. */
  stopped = false;
  readonly #engine: Engine;
  readonly #caller: Caller;
  readonly #prepared: Prepared;
  readonly #cutter = new SentenceCutter();
  readonly #segments: SegmentScreen | undefined;
  readonly #maxLength: number;
  #length = 0;
  /** What is not cut into sentences: all of the reply, where a check needs it whole. */
  #buffered = "";
  /** What was sent, before its placeholders were restored. */
  #sent = "";
  #refused: Segment | undefined;

  constructor(engine: Engine, caller: Caller, prepared: Prepared) {
    const { screens, observe } = engine.settings;
    const { checks } = screens.output;
    this.#engine = engine;
    this.#caller = caller;
    this.#prepared = prepared;
    const limits = checks.filter((check) => !check.observe && !observe).map(({ maxLength }) => maxLength ?? Infinity);
    this.#maxLength = Math.min(...limits);
    if (!checks.every(({ local }) => local)) return;
    prepared.context.alsoMask = maskedSoFar(engine, prepared.memory.vault);
    this.#segments = new SegmentScreen(screens.output, prepared.context, endsBetweenAddresses);
  }

  /** Takes the next piece, and gives what may now be sent. */
  push(piece: string): string | Promise<string> {
    this.#length += piece.length;
    this.stopped = this.#length > this.#maxLength;
    if (this.#length > LONGEST_REPLY) {
      throw new GuardError("LIMIT_EXCEEDED", {
        problem: `The streamed reply is longer than ${LONGEST_REPLY} characters.`,
        nextStep: "Limit the model's tokens.",
      });
    }
    if (this.stopped || !this.#segments) {
      this.#buffered += piece;
      return "";
    }
    const sentences = this.#cutter.push(piece);
    return sentences.length === 0 ? "" : this.#release(this.#segments, sentences);
  }

  /**
   * Judges the reply as a whole, exactly as if it had not been streamed, and gives what remains to be sent.
   * Of a reply that is not `complete` only the checked part is kept: the rest may end in half a card number.
   */
  async finish(complete: boolean): Promise<{ verdict: Verdict; last: string }> {
    const whole = complete || this.#length > this.#maxLength;
    const { screened = "", held = "" } = this.#segments ?? {};
    const text = whole ? screened + held + this.#cutter.rest + this.#buffered : screened;
    if (!whole && text === "") return { verdict: { action: "pass", text, findings: [], scores: {} }, last: "" };
    let screening = await this.#screen(text);
    if (this.#refused && screening.verdict.text !== undefined) screening = refusedLike(screening, this.#refused);
    let rest = screening.redacted.slice(this.#sent.length);
    if (screening.verdict.text !== undefined && !screening.redacted.startsWith(this.#sent)) {
      this.#engine.settings.onError(notLocal());
      const start = screened.length;
      const last = await this.#screen(text.slice(start));
      if (last.verdict.text === undefined) screening = refusedLike(screening, { start, screening: last });
      rest = last.redacted;
    }
    const { parts, texts } = this.#engine;
    const verdict = await parts.sessions.write(this.#caller, (session) =>
      texts.deliver(session, "output", screening, this.#prepared.spent, { sources: this.#prepared.context.sources }),
    );
    return { verdict, last: verdict.reply ?? (await this.#restore(rest)) };
  }

  /** It stays synchronous for as long as the checks do: a promise for each sentence would double the cost. */
  #release(segments: SegmentScreen, sentences: readonly string[], from = 0, ready = ""): string | Promise<string> {
    let text = ready;
    for (let index = from; index < sentences.length && !this.stopped; index++) {
      const segment = segments.add(sentences[index] as string);
      if (segment instanceof Promise)
        return segment.then((later) => this.#release(segments, sentences, index + 1, text + this.#admit(later)));
      text += this.#admit(segment);
    }
    this.#sent += text;
    return this.#restore(text);
  }

  /** What may be sent of a segment. */
  #admit(segment: Segment | undefined): string {
    if (!segment) return "";
    const { text, action } = segment.screening.verdict;
    if (text === undefined) this.#refused ??= segment;
    // A reply that a person will decide is read to its end, so that they do not approve half of it.
    this.stopped = action === "block" || action === "route";
    return this.#refused ? "" : (text as string);
  }

  #screen(text: string): Screening | Promise<Screening> {
    // What was sent is recorded even if the caller has cancelled since.
    const { context } = this.#prepared;
    return this.#engine.settings.screens.output.run(
      text,
      context.signal?.aborted ? { ...context, signal: undefined } : context,
    );
  }

  /** A tool may have run since the stream began, so a placeholder that is new to it is looked up in the store. */
  #restore(text: string): string | Promise<string> {
    if (!text.includes("[")) return text;
    const placeholders = new Set(text.match(PLACEHOLDER));
    const { parts, settings } = this.#engine;
    const known = this.#prepared.memory.vault.entriesIn(text).length === placeholders.size;
    return andThen<Pick<Prepared, "memory">, string>(
      known ? this.#prepared : parts.sessions.read(this.#caller),
      ({ memory }) => restoreReply(text, memory.vault, settings.reveal),
    );
  }
}

/** Knows the values that were masked before this reply, as the check of a whole reply does, and none from within it. */
function maskedSoFar({ maskers }: Engine, live: Vault): Check {
  const vault = new Vault();
  const openings: string[] = [];
  for (const entry of live.entries()) {
    vault.add(entry);
    if (entry.exposure === "log") continue;
    // The stop may stand before the value, as in `." ` and then the rest, so any space in it can be a cut.
    const { value } = entry;
    const ends = [...sentenceEnds(value), ...sentenceEnds(`.${value.slice(0, 4)}`).map((end) => end - 1)];
    openings.push(...ends.filter((end) => end < value.length).map((end) => value.slice(0, end)));
  }
  return {
    ...asMaskingCheck(maskers.fromVault(vault, false)),
    waits: ({ text }) => openings.some((opening) => text.endsWith(opening)),
  };
}

/** A placeholder is not restored inside an address, and only white space is sure to end one. */
function endsBetweenAddresses(text: string): boolean {
  if (/\s/.test(text.at(-1) as string)) return true;
  return !/[[/.]/.test(text.split(/\s/).at(-1) as string);
}

/** A check refused part of the reply but passes the whole. The refusal stands. */
function refusedLike(whole: Screening, { start, screening: { verdict, marks } }: Segment): Screening {
  const shifted = (finding: Finding): Finding =>
    finding.start === undefined || finding.end === undefined
      ? finding
      : { ...finding, start: start + finding.start, end: start + finding.end };
  return {
    ...whole,
    verdict: { ...verdict, findings: verdict.findings.map(shifted) },
    marks: marks.map(withoutSpan),
  };
}

function notLocal(): GuardError {
  return new GuardError("CHECK_FAILED", {
    problem: "An output check marked `local` redacted a streamed reply differently from the same reply as a whole.",
    nextStep: "Give the check a `waits` function, or take `local` off it.",
  });
}
