import type { Json, JsonObject } from "../../core/json.js";
import type { ToolFacts } from "../../core/tool-facts.js";

/** Something that entered a conversation, with real values. These are stored, so they are plain data. */
export type Observation =
  | { kind: "system"; text: string }
  | { kind: "user"; text: string }
  | { kind: "document"; text: string; label?: string; private?: boolean }
  | { kind: "result"; tool: ToolFacts; args: JsonObject; result: Json; error?: boolean; turn?: number }
  | { kind: "approval"; tool: ToolFacts; args: JsonObject };

/** A call to judge. Without `turn`, it has seen every earlier result. */
export interface ProposedCall {
  tool: ToolFacts;
  args: JsonObject;
  turn?: number;
}

/** Why provenance holds a call. */
export interface ProvenanceHold {
  rule: string;
  /** For a person: "The recipient appears only in the body of email 12." */
  reason: string;
  argument?: string;
  value?: string;
  /** The text to quote around. */
  sought?: string;
  /** Where the value was seen, each with a short excerpt. */
  origins?: { source: string; excerpt: string }[];
}
