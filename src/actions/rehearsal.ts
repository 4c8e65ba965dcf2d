import type { Caller } from "../audit/sessions.js";
import { describeLimit } from "../budgets/limits.js";
import { toJson } from "../core/json.js";
import { isPositive } from "../core/options.js";
import { joinReasons, type Reason } from "../review/ticket.js";
import { maskReason } from "../review/tickets.js";
import { allHolds, countsOf, notUsersWords, type Proposal, paymentOf, refuseOutright, toCall } from "./admission.js";
import { judge, validate } from "./examine.js";
import type { GateParts } from "./parts.js";
import type { Observation } from "./provenance/observation.js";
import type { GatedTool } from "./registry.js";

/** What the gate would do with a call. */
export interface Assessment {
  action: "pass" | "review" | "block";
  reason: string;
  reasons: Reason[];
}

/** What happened to a call in a recorded run. */
export type Recorded = { result: unknown; error?: boolean } | { approved: true };

/** Asks the gate's questions without taking a lock, opening a ticket or running the tool. Budgets do count. */
export async function assess(
  parts: GateParts,
  caller: Caller,
  proposal: Proposal,
  record: unknown,
): Promise<Assessment> {
  const { sessions, ledger } = parts;
  const block = (reason: string): Promise<Assessment> =>
    sessions.write(caller, (session) => ({ action: "block", reason: session.maskText(reason), reasons: [] }));

  const { call, refusal } = await sessions.write(caller, async (session) => {
    const { call, problem } = toCall(parts, session, caller, proposal);
    const { exceeded } = await ledger.reserve(session.db, session.row, countsOf(call));
    return {
      call,
      refusal: exceeded ? { reason: describeLimit(exceeded) } : refuseOutright(parts, session, call, problem),
    };
  });
  if (refusal) return block(refusal.reason);
  const tool = parts.tools.get(call.tool) as GatedTool;
  const validated = await validate(tool, call);
  if (validated.refusal) return block(validated.refusal.reason);
  const judged = await judge(tool, validated.context, record);
  if (judged.refusal) return block(judged.refusal.reason);
  const flags = await parts.screening.screenArguments(tool, call);
  const broken = flags.find(({ hazard }) => hazard === "error");
  if (broken) return block(broken.reason);

  return sessions.write(caller, async (session): Promise<Assessment> => {
    const reworded = notUsersWords(session, tool, call);
    if (reworded) return { action: "block", reason: reworded.reason, reasons: [] };
    const holds = allHolds(parts, session, tool, call, [...judged.holds, ...flags]);
    const reasons = holds.map((hold) => maskReason(session, hold));
    if (reasons.length > 0) return { action: "review", reason: joinReasons(reasons), reasons };
    const { exceeded } = await ledger.reserve(session.db, session.row, paymentOf(validated.amount));
    return exceeded
      ? { action: "block", reason: describeLimit(exceeded), reasons }
      : { action: "pass", reason: "Nothing holds it.", reasons };
  });
}

/** Tells provenance of a result or an approval that came about outside the gate. */
export async function observe(parts: GateParts, caller: Caller, proposal: Proposal, recorded: Recorded): Promise<void> {
  await parts.sessions.write(caller, async (session) => {
    const { args, turn, tool: name } = toCall(parts, session, caller, proposal).call;
    const tool = parts.tools.get(name)?.facts;
    let observation: Observation | undefined;
    if ("approved" in recorded) observation = tool && { kind: "approval", tool, args };
    else if (tool)
      observation = { kind: "result", tool, args, result: toJson(recorded.result), error: recorded.error, turn };
    else {
      const { result } = recorded;
      observation = {
        kind: "document",
        text: typeof result === "string" ? result : JSON.stringify(toJson(result)),
        label: name,
        private: true,
      };
    }
    if (observation) session.remember({ observation });
    const amount = "approved" in recorded && tool?.money !== undefined ? args[tool.money] : undefined;
    if (isPositive(amount)) await parts.ledger.settle(session.db, session.row, [], paymentOf(amount));
  });
}
