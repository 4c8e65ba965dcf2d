export const EFFECTS = ["read", "write", "send"] as const;
export const RISKS = ["low", "medium", "high"] as const;
export type Effect = (typeof EFFECTS)[number];
export type Risk = (typeof RISKS)[number];

/** What the gate knows about a tool, as plain data with every default filled in. */
export interface ToolFacts {
  name: string;
  effect: Effect;
  reversible: boolean;
  permission: "user" | "admin";
  /** The argument that is an amount. */
  money?: string;
  risk: Risk;
  /** The result holds private data. */
  private: boolean;
  /** `true`, or the result fields (by name, at any depth) that no outsider can write. */
  trusted: boolean | readonly string[];
  /** Arguments that say where something goes. */
  destinations?: readonly string[];
  /** Arguments that say what is acted on. */
  targets?: readonly string[];
}
