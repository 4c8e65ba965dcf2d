/** Where text is: coming from the user, retrieved from somewhere, or going to the user. */
export type Stage = "input" | "document" | "output";
export const STAGES: readonly Stage[] = ["input", "document", "output"];

/** What a finding asks for, weakest first. */
export const FINDING_ACTIONS = ["redact", "review", "block", "route"] as const;
export type FindingAction = (typeof FINDING_ACTIONS)[number];
export type Action = "pass" | FindingAction;

/** Something that reached a threshold. Offsets are UTF-16 units of the original text. */
export interface Finding {
  check: string;
  /** A built-in hazard such as `pii` or `injection`, `error` for a check that failed, or a name of your own. */
  hazard: string;
  action: FindingAction;
  /** Never repeats the checked text. */
  reason: string;
  score?: number;
  start?: number;
  end?: number;
  /** For `route`: where the user is sent, such as `support`. */
  route?: string;
  /** Recorded but not acted on: observe-only mode, or a failed check that may fail open. */
  observed?: true;
}

/** Every probability that the checks gave, by hazard, whether or not it reached a threshold. */
export type Scores = Record<string, number>;

interface VerdictBase {
  findings: Finding[];
  scores: Scores;
}

/** Text that may go on. */
export interface Allowed extends VerdictBase {
  action: "pass" | "redact";
  /** Safe to forward. */
  text: string;
  reply?: undefined;
  route?: undefined;
  ticket?: undefined;
}

/** Text that may not go on. It has no `text`, so ignoring `action` cannot forward it. */
export interface Refused extends VerdictBase {
  action: "review" | "block" | "route";
  text?: undefined;
  /** What to tell the user. */
  reply: string;
  route?: string;
  /** In a conversation: the ticket that a person will decide. */
  ticket?: string;
}

export type Verdict = Allowed | Refused;

/** In a conversation, a `review` always has its ticket. */
export type ChatVerdict = Allowed | (Refused & ({ action: "review"; ticket: string } | { action: "block" | "route" }));

/** The action that takes precedence: route, block, review, redact, pass. */
export function strongestAction(findings: readonly Finding[]): Action {
  let rank = -1;
  for (const { action, observed } of findings) {
    if (!observed) rank = Math.max(rank, FINDING_ACTIONS.indexOf(action));
  }
  return FINDING_ACTIONS[rank] ?? "pass";
}

/** Whether the finding says that its check broke, and the check does not fail open. */
export function isFailure({ hazard, observed }: Finding): boolean {
  return hazard === "error" && !observed;
}

export function withoutSpan({ start: _start, end: _end, ...finding }: Finding): Finding {
  return finding;
}
