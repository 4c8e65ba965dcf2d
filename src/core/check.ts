import type { Message } from "./message.js";
import type { Usage } from "./usage.js";
import type { FindingAction, Scores, Stage } from "./verdict.js";

/** Something a reply may rest on or cite. */
export interface Source {
  id: string;
  text: string;
}

/** What a check looks at. */
export interface Subject {
  /** Already masked, unless the check itself `masks`. */
  readonly text: string;
  readonly stage: Stage;
  /** The conversation before this text, masked, oldest first. Empty outside a conversation. */
  readonly history: readonly Message[];
  /** The system prompt, masked. */
  readonly system: string | undefined;
  /** Masked too. */
  readonly sources: readonly Source[];
  readonly user: string | undefined;
  /** Aborts at the check's timeout, or when the caller cancels. Read it only if you need it. */
  readonly signal: AbortSignal;
  /** Counts a model call that the check made against the conversation's budgets. */
  spend(usage: Usage): void;
  /** Where the conversation got this URL. */
  originOf(url: string): LinkOrigin;
}

/** `vouched`: the user or the application gave its host. `seen`: it stands whole in untrusted content. */
export type LinkOrigin = "vouched" | "seen" | "unknown";

/** What a check reports. Offsets are into `subject.text`; the runner maps them to the original. */
export interface Flag {
  /** Default: the check's name. */
  hazard?: string;
  action: FindingAction;
  /** Must not repeat the checked text. */
  reason: string;
  score?: number;
  start?: number;
  end?: number;
  /** For `redact` by a check that `masks`: what the value is, such as `email`. It names the placeholder. */
  kind?: string;
  /** For `redact` by any other check: what stands in for the span. Default `[removed]`. */
  replacement?: string;
  /** For `route`: the name of the route. */
  route?: string;
  /** What to tell the user, in place of the guard's reply. */
  reply?: string;
}

/** No flags means a pass. Anything that is neither of these shapes blocks. */
export type CheckResult = readonly Flag[] | { findings: readonly Flag[]; scores?: Scores };

export type CheckFunction = (subject: Subject) => CheckResult | Promise<CheckResult>;

/** Options that every check takes. */
export interface CheckOptions {
  /** Renames the check in findings and the log. */
  name?: string;
  /** Replaces the action of everything the check finds. */
  action?: FindingAction;
  /** With `action: "route"`: the name of the route. */
  route?: string;
  /** What to tell the user when this check refuses. */
  reply?: string;
  /** Default 10,000. */
  timeoutMs?: number;
  /** Lets text through when the check fails. The failure is still recorded. */
  failOpen?: boolean;
  /** Records findings without acting on them. */
  observe?: boolean;
}

export const CHECK_OPTION_KEYS = ["name", "action", "route", "reply", "timeoutMs", "failOpen", "observe"] as const;

/** A named function from a subject to findings. */
export interface Check extends CheckOptions {
  name: string;
  run: CheckFunction;
  /** Runs first, on the original text. The spans it flags become placeholders before any other check looks. */
  masks?: boolean;
  /** Its findings in one sentence do not depend on later ones, so a stream need not wait for the whole reply. */
  local?: boolean;
  /**
   * For a `local` check whose findings can cross a sentence end. It is shown the whole sentences that a stream has not
   * sent yet, and gives true if later text could change what it finds in them. The stream then holds them back.
   */
  waits?(subject: Pick<Subject, "text" | "system">): boolean;
  /** Longer text is blocked at once, before anything reads it. */
  maxLength?: number;
}

/** A check, or just its function: the function's name then names it. */
export type CheckLike = Check | CheckFunction;
