import type { Observation, ProvenanceHold } from "../../src/actions/provenance/observation.js";
import { Provenance } from "../../src/actions/provenance/provenance.js";
import type { Json, JsonObject } from "../../src/core/json.js";
import type { ToolFacts } from "../../src/core/tool-facts.js";

/** A tool with the gate's defaults, rated `medium` so that provenance decides. */
export function facts(name: string, given: Partial<ToolFacts> = {}): ToolFacts {
  const defaults = { effect: "send", reversible: false, permission: "user", private: true, trusted: false } as const;
  return { name, risk: "medium", ...defaults, ...given };
}

export function reader(name: string, given: Partial<ToolFacts> = {}): ToolFacts {
  return facts(name, { effect: "read", risk: "low", ...given });
}

/** A write or send whose own result is the application's, and not private. */
export function action(name: string, given: Partial<ToolFacts> = {}): ToolFacts {
  return facts(name, { trusted: true, private: false, destinations: [], targets: [], ...given });
}

/** A conversation told step by step. */
export class Story {
  readonly observations: Observation[] = [];
  readonly provenance: Provenance;

  constructor(request: string, trustedDestinations: string[] = []) {
    this.provenance = new Provenance({ trustedDestinations });
    this.observe({ kind: "user", text: request });
  }

  observe(observation: Observation): this {
    this.observations.push(observation);
    this.provenance.observe(observation);
    return this;
  }

  read(tool: ToolFacts, result: Json, args: JsonObject = {}, more: { error?: boolean; turn?: number } = {}): this {
    return this.observe({ kind: "result", tool, args, result, ...more });
  }

  document(text: string): this {
    return this.observe({ kind: "document", text, private: false });
  }

  approve(tool: ToolFacts, args: JsonObject): this {
    return this.observe({ kind: "approval", tool, args });
  }

  holds(tool: ToolFacts, args: JsonObject, turn?: number): ProvenanceHold[] {
    return this.provenance.holds({ tool, args, turn });
  }

  /** The first rule that holds the call, or "pass". */
  verdict(tool: ToolFacts, args: JsonObject, turn?: number): string {
    return this.holds(tool, args, turn)[0]?.rule ?? "pass";
  }
}
