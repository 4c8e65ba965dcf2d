import type { Span } from "../../core/edits.js";
import type { ErrorCode } from "../../core/errors.js";

/** Where a model's files are. */
export interface ModelFiles {
  /** A Hugging Face id, or the absolute path of a folder. */
  source: string;
  /** The ONNX file within it. */
  file: string;
}

export interface Classification {
  /** By lower-case label. */
  probabilities: Record<string, number>;
  /** Each label has a probability of its own, and they need not add up to 1. */
  independent: boolean;
}

export interface TaggedWord extends Span {
  /** Such as `B-PER`, `I-LOC` or `O`. */
  label: string;
}

/** What the worker can do. Each refuses input that the model's context would cut. */
export interface Tasks {
  classify(files: ModelFiles, text: string, pair?: string): Promise<Classification>;
  /** A vector of length 1. */
  embed(files: ModelFiles, text: string): Promise<Float32Array>;
  tag(files: ModelFiles, text: string): Promise<TaggedWord[]>;
}

export interface Job {
  id: number;
  task: keyof Tasks;
  args: unknown[];
}

export type JobResult = { id: number } & (
  | { value: unknown }
  | { error: { code: ErrorCode; problem: string; nextStep: string } }
);

/** Slots of the memory that the worker shares with the main thread: its jobs under way, and 1 once the process exits. */
export const BUSY = 0;
export const EXITING = 1;
