import type { Check, Flag } from "./check.js";
import { andThen } from "./deadline.js";
import { areApart, type Edit, EditedText, mergeSpans, type Span } from "./edits.js";
import { GuardError } from "./errors.js";
import { sensitiveSpans, withPlaceholders, withRepeats } from "./masking.js";
import { type Masker, temporaryMasker } from "./placeholders.js";
import { DEFAULT_REPLIES, DEFAULT_ROUTES, type Replies } from "./replies.js";
import { type Report, runChecks, type SubjectContext } from "./run-check.js";
import { type Finding, type Refused, type Scores, strongestAction, type Verdict, withoutSpan } from "./verdict.js";

/** Stands for text that was too long, or could not be masked. */
export const UNREAD = "[not read]";

export interface ScreenSettings {
  /** Records findings without acting on them. Masking still happens, so that no judge or log sees the values. */
  observe?: boolean;
  replies?: Replies;
  routes?: Record<string, string>;
}

export interface ScreenContext extends SubjectContext {
  /** Default: placeholders that nothing can restore. */
  mask?: Masker;
  /** One more masking check, for what only the conversation knows. */
  alsoMask?: Check | undefined;
}

/** A verdict, with what the log and the reviewer need. */
export interface Screening {
  verdict: Verdict;
  /** The text with only its masks applied, whatever the verdict. */
  masked: string;
  /** The verdict's findings, with offsets into `masked`. */
  marks: Finding[];
  /** What may be forwarded if a person approves: `masked` with every other redaction applied. */
  redacted: string;
}

/** A finding in the making, with the flag it came from. */
interface Raised {
  finding: Finding;
  flag: Flag;
  reply: string | undefined;
}

/** One list of checks, ready to run: masking checks first, then the rest in parallel on the masked text. */
export class Screen {
  readonly checks: readonly Check[];
  readonly #masking: readonly Check[];
  readonly #others: readonly Check[];
  readonly #limits: readonly Check[];
  readonly #settings: Required<ScreenSettings>;

  constructor(checks: readonly Check[], settings: ScreenSettings = {}) {
    const { observe = false, replies = DEFAULT_REPLIES, routes = DEFAULT_ROUTES } = settings;
    this.checks = checks;
    this.#masking = checks.filter((check) => check.masks);
    this.#others = checks.filter((check) => !check.masks);
    this.#limits = checks.filter((check) => check.maxLength !== undefined && !check.observe && !observe);
    this.#settings = { observe, replies, routes };
  }

  /** The result is a promise only if a check or the masker is asynchronous. */
  run(text: string, context: ScreenContext): Screening | Promise<Screening> {
    if (typeof text !== "string") {
      throw new GuardError("INVALID_INPUT", {
        problem: `Checks take a string, but got ${text === null ? "null" : typeof text}.`,
        nextStep: "Pass the text itself.",
      });
    }
    context.signal?.throwIfAborted();
    const exceeded = this.#limits.filter((check) => text.length > (check.maxLength as number));
    if (exceeded.length > 0) return this.#refuseUnread(exceeded.map((check) => tooLong(check, text)));

    const masking = context.alsoMask ? [...this.#masking, context.alsoMask] : this.#masking;
    return andThen(runChecks(masking, text, context), (maskReports) => {
      // Without its masks the text may reach no other check and no log.
      if (maskReports.some(({ failed, check }) => failed && !check.failOpen && !this.#settings.observe)) {
        return this.#refuseUnread(maskReports);
      }
      return andThen(applyMasks(text, maskReports, context), (masked) =>
        andThen(runChecks(this.#others, masked?.text ?? text, context), (reports) =>
          this.#conclude(text, masked, maskReports, reports),
        ),
      );
    });
  }

  #refuseUnread(reports: Report[]): Screening {
    const raised = this.#raise(reports);
    const findings = raised.map(({ finding }) => finding);
    const marks = findings.map(withoutSpan);
    return { verdict: this.#refusal("block", raised, findings, {}), masked: UNREAD, redacted: "", marks };
  }

  #conclude(original: string, masked: EditedText | undefined, maskReports: Report[], reports: Report[]): Screening {
    const scores = mergeScores(reports);
    const text = masked?.text ?? original;
    if (!maskReports.some(hasFlags) && !reports.some(hasFlags)) {
      return { verdict: { action: "pass", text, findings: [], scores }, masked: text, redacted: text, marks: [] };
    }

    const early = withoutRepeats(this.#raise(maskReports));
    const late = this.#raise(reports);
    const findings = [
      ...early.map(({ finding }) => finding),
      ...late.map(({ finding }) => moved(finding, (span) => masked?.toOriginal(span))),
    ];
    const marks = [
      ...early.map(({ finding }) => moved(finding, (span) => masked?.toEdited(span))),
      ...late.map(({ finding }) => finding),
    ];
    const redacted = applyRedactions(text, late);
    const action = strongestAction(findings);
    const verdict: Verdict =
      action === "pass" || action === "redact"
        ? { action, text: redacted, findings, scores }
        : this.#refusal(action, [...early, ...late], findings, scores);
    return { verdict, masked: text, redacted, marks };
  }

  #raise(reports: Report[]): Raised[] {
    const raised: Raised[] = [];
    for (const { check, flags, failed } of reports) {
      for (const flag of flags) {
        const action = failed ? flag.action : (check.action ?? flag.action);
        const finding: Finding = { check: check.name, hazard: flag.hazard ?? check.name, action, reason: flag.reason };
        if (flag.score !== undefined) finding.score = flag.score;
        if (flag.start !== undefined) {
          finding.start = flag.start;
          finding.end = flag.end as number;
        }
        if (action === "route") finding.route = check.route ?? flag.route ?? finding.hazard;
        const masking = check.masks === true && action === "redact" && !check.observe;
        if ((this.#settings.observe && !masking) || check.observe || (failed && check.failOpen))
          finding.observed = true;
        raised.push({ finding, flag, reply: failed ? undefined : (check.reply ?? flag.reply) });
      }
    }
    return raised;
  }

  #refusal(action: Refused["action"], raised: Raised[], findings: Finding[], scores: Scores): Refused {
    const { replies, routes } = this.#settings;
    const deciding = raised.filter(({ finding }) => finding.action === action && !finding.observed);
    const route = deciding[0]?.finding.route;
    const own = deciding.find(({ reply }) => reply !== undefined)?.reply;
    if (route === undefined) return { action, reply: own ?? replies[action], findings, scores };
    const reply = own ?? (Object.hasOwn(routes, route) ? routes[route] : undefined) ?? replies.route;
    return { action, reply, route, findings, scores };
  }
}

function hasFlags({ flags }: Report): boolean {
  return flags.length > 0;
}

function tooLong(check: Check, text: string): Report {
  const reason = `The text has ${text.length} characters; the limit is ${check.maxLength}.`;
  return { check, flags: [{ hazard: "length", action: "block", reason }], failed: true };
}

function applyMasks(
  text: string,
  reports: Report[],
  { stage, mask }: ScreenContext,
): EditedText | undefined | Promise<EditedText> {
  if (!reports.some(hasFlags)) return undefined;
  let found: readonly Flag[] = [];
  // `flatMap` takes longer for each flag than all the rest of this.
  for (const { check, flags } of reports) if (!check.observe) found = found.concat(flags);
  // A reply must come out the same when streamed, and a stream cannot take back an earlier sentence.
  const spans = sensitiveSpans(text, stage === "output" ? found : withRepeats(text, found));
  return andThen((mask ?? temporaryMasker())(spans), (names) => withPlaceholders(text, spans, names));
}

/** Two masking checks often find one value; the first one's finding is enough. */
function withoutRepeats(raised: Raised[]): Raised[] {
  if (raised.length < 2 || areApart(raised.map(({ flag }) => flag))) return raised;
  const seen = new Set<string>();
  return raised.filter(({ finding: { start, end, action, observed } }) => {
    const key = `${start}-${end}-${observed}`;
    const repeat = action === "redact" && seen.has(key);
    seen.add(key);
    return !repeat;
  });
}

function applyRedactions(text: string, raised: Raised[]): string {
  const edits = raised
    .filter(({ finding }) => finding.action === "redact" && !finding.observed)
    .map(({ flag }): Edit => {
      const { start = 0, end = text.length, replacement = "[removed]" } = flag;
      return { start, end, replacement };
    });
  return edits.length === 0 ? text : new EditedText(text, mergeSpans(edits)).text;
}

function moved(finding: Finding, move: (span: Span) => Span | undefined): Finding {
  const { start, end } = finding;
  const span = start === undefined || end === undefined ? undefined : move({ start, end });
  return span ? { ...finding, start: span.start, end: span.end } : finding;
}

/** When two checks score one hazard, the later one's key is `check.hazard`. */
function mergeScores(reports: Report[]): Scores {
  const merged: Scores = {};
  for (const { check, scores } of reports) {
    for (const hazard in scores) {
      merged[Object.hasOwn(merged, hazard) ? `${check.name}.${hazard}` : hazard] = scores[hazard] as number;
    }
  }
  return merged;
}
