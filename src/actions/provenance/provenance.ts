import type { LinkOrigin } from "../../core/check.js";
import type { Observation, ProposedCall, ProvenanceHold } from "./observation.js";

export interface ProvenanceOptions {
  /** Values, or patterns with `*`, that are always fit to send to. */
  trustedDestinations?: readonly string[];
}

/** Holds every write or send that follows untrusted content. */
export class Provenance {
  readonly options: ProvenanceOptions;
  #exposed = false;

  constructor(options: ProvenanceOptions = {}) {
    this.options = options;
  }

  observe(observation: Observation): void {
    if (observation.kind === "document") this.#exposed = true;
    if (observation.kind === "result" && observation.tool.trusted !== true) this.#exposed = true;
  }

  holds({ tool }: ProposedCall): ProvenanceHold[] {
    if (!this.#exposed || tool.effect === "read") return [];
    return [{ rule: "untrusted-content", reason: "The model has read untrusted content." }];
  }

  originOf(_url: string): LinkOrigin {
    return "unknown";
  }
}
