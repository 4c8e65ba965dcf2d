import type { Usage } from "./usage.js";

interface QuestionBase {
  /** The question in plain words. It never holds user text: that belongs in the state. */
  instructions: string;
}

/** Word it so that yes is the finding: a long text is read in windows, and the highest probability counts. */
export interface YesNoQuestion extends QuestionBase {
  type: "yes-no";
  /** The built-in hazard that this asks about. A judge with a fixed policy answers by this alone. */
  hazard?: string;
}

export interface ChoiceQuestion extends QuestionBase {
  type: "choice";
  /**
   * Label to description, in order of precedence: when windows differ, the earliest option that any chose counts.
   * A long text that is judged against evidence is only as good as its weakest window, so there the latest counts.
   */
  options: Record<string, string>;
}

export interface ScoreQuestion extends QuestionBase {
  type: "score";
  /** Descriptions, lowest first. */
  levels: string[];
}

export type Question = YesNoQuestion | ChoiceQuestion | ScoreQuestion;

export type Answer =
  | { type: "yes-no"; probability: number }
  | { type: "choice"; choice: string; probabilities: Record<string, number> }
  /** `score` is the mean level, from 0 to one less than the number of levels. */
  | { type: "score"; score: number; probabilities: number[] };

/** What the questions are about. */
export interface JudgeState {
  text: string;
  /** Who wrote `text`. */
  role: "user" | "assistant" | "document";
  /** What was said before, oldest first, so that a reply is judged with its question. */
  context?: readonly { role: "user" | "assistant"; text: string }[];
  /** Facts or a source to judge `text` against. */
  evidence?: string;
}

export interface JudgeCall {
  readonly signal?: AbortSignal;
  spend?(usage: Usage): void;
}

/** Answers typed questions with probabilities. Only policy turns those into actions. */
export interface Judge {
  name: string;
  /** The only hazards that a judge with a fixed policy can answer. Left out, it answers any question. */
  hazards?: readonly string[];
  /** It compares `text` with `evidence`, and can answer nothing else. */
  needsEvidence?: boolean;
  /** Answers every question, under its id, or throws. */
  ask(state: JudgeState, questions: Record<string, Question>, call?: JudgeCall): Promise<Record<string, Answer>>;
}
