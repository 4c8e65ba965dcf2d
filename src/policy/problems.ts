import { GuardError } from "../core/errors.js";

/** Where in a policy something is written. */
export interface Place {
  file: string;
  line?: number;
}

/** A mistake in a policy, with where it is. */
export class PolicyError extends GuardError {
  override readonly name: string = "PolicyError";
  readonly file: string;
  readonly line: number | undefined;

  constructor({ file, line }: Place, problem: string, nextStep: string) {
    super("INVALID_POLICY", { problem: `${file}${line ? `:${line}` : ""}: ${problem}`, nextStep });
    this.file = file;
    this.line = line;
  }
}
