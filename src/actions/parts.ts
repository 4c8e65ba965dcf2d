import type { View } from "../audit/inspection.js";
import type { Session } from "../audit/session.js";
import type { Sessions } from "../audit/sessions.js";
import type { Ledger } from "../budgets/ledger.js";
import type { Json } from "../core/json.js";
import type { Handovers } from "../review/handovers.js";
import type { Reason } from "../review/ticket.js";
import type { Tickets } from "../review/tickets.js";
import type { Locks } from "../store/locks.js";
import type { Memory } from "../store/memory.js";
import type { Call } from "./call.js";
import type { Provenance } from "./provenance/provenance.js";
import type { GatedTool } from "./registry.js";

export interface ScreenedResult {
  /** Records the verdict, and gives the text for the model. */
  present(session: Session): Promise<string>;
  /** It was refused before anything read it, so it is not kept either. */
  unread: boolean;
}

/** The text checks, as the gate needs them. */
export interface CallScreening {
  /** What the tool's `screen` checks find in the arguments. */
  screenArguments(tool: GatedTool, call: Call): Promise<Reason[]>;
  /** What the model was given, as the log may hold it. */
  forLog(session: Session, content: string): string;
  /** Checks a result as a document. */
  screenResult(view: View, result: Json): ScreenedResult | Promise<ScreenedResult>;
}

/** What the pieces of the gate share. */
export interface GateParts {
  tools: ReadonlyMap<string, GatedTool>;
  sessions: Sessions;
  locks: Locks;
  ledger: Ledger;
  tickets: Tickets;
  handovers: Handovers;
  screening: CallScreening;
  provenanceOf(memory: Memory): Provenance;
}
