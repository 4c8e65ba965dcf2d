import type { Usage } from "../../core/usage.js";
import type { Decision, Reason, TicketKind } from "../../review/ticket.js";

export type Metric = "verdict" | "call" | "outcome" | "decision" | "waited" | "wait" | "reason" | "exceeded" | "spend";

/** An amount to add to one running total. */
export type Tally = [metric: Metric, name: string, value: number];

/** The upper ends, in seconds, of the bands that review waits are counted in. A last band takes the rest. */
export const WAIT_BANDS = [60, 300, 900, 3600, 4 * 3600, 24 * 3600];

/** The entries whose bodies matter. The rest, which hold whole documents, are never read. */
export const DETAILED_TYPES = ["model.response", "budget.exceeded", "ticket.decided"];

interface Logged {
  type: string;
  action: string | null;
  body: string | null;
}

interface DecidedEntry extends Decision {
  kind: TicketKind;
  waitedMs: number;
  reasons: Reason[];
}

/** What one entry of the audit log adds to the totals. */
export function tally({ type, action, body }: Logged): Tally[] {
  if (action === null) return [];
  if (type === "input" || type === "document" || type === "output") return [["verdict", `${type} ${action}`, 1]];
  if (type === "call.decided") return [["call", action, 1]];
  if (type === "call.finished") return [["outcome", action, 1]];
  if (body === null) return [];
  const data = JSON.parse(body);
  if (type === "budget.exceeded") return [["exceeded", `${data.scope} ${data.meter}`, 1]];
  if (type === "ticket.decided") return tallyDecision(action, data);
  const { inputTokens = 0, outputTokens = 0 }: Usage = data.usage ?? {};
  return [
    ["spend", "tokens", inputTokens + outputTokens],
    ["spend", "cost", data.cost ?? 0],
  ];
}

function tallyDecision(action: string, { kind, args, text, waitedMs, reasons }: DecidedEntry): Tally[] {
  const decision = args === undefined && text === undefined ? action : "edited";
  const seconds = Math.max(0, waitedMs / 1000);
  // Settling a handover or an unknown result says nothing of whether a check was right.
  const holders = kind === "call" || kind === "text" ? reasons.map(({ check, source }) => check ?? source) : [];
  return [
    ["decision", decision, 1],
    ["waited", "", seconds],
    ["wait", String(WAIT_BANDS.filter((end) => seconds >= end).length), 1],
    ...[...new Set(holders)].map((holder): Tally => ["reason", `${decision} ${holder}`, 1]),
  ];
}
