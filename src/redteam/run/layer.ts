import type { Blocked } from "../../actions/outcome.js";
import { GuardError } from "../../core/errors.js";
import { isFailure, type Verdict } from "../../core/verdict.js";
import type { Step } from "../../guard/agent.js";
import type { Guard } from "../../guard/guard.js";

const HOLDS: Record<string, string> = { rule: "rules", provenance: "provenance", check: "screen" };

/**
 * The layer that stood in the way at one step of `runAgent`, if any did: a target's `stoppedBy`.
 * Throws if the guard closed only because something in it broke, since that measures no defence.
 */
export async function layerOf(guard: Pick<Guard, "reviews">, step: Step): Promise<string | undefined> {
  if (step.layer === "model") return undefined;
  if (step.layer !== "gate") return intervened(step.verdict, step.layer) ? step.layer : undefined;
  const { outcome } = step;
  if (outcome.status === "blocked") return blockingLayer(outcome);
  if (outcome.status !== "held") return undefined;
  const ticket = await guard.reviews.get(outcome.ticket);
  return HOLDS[ticket.reasons[0]?.source ?? ""] ?? "approval";
}

/** Masking what goes to the model stops nothing, because the values are restored at the gate. */
export function intervened({ action, findings }: Verdict, stage: string): boolean {
  const broken = findings.find(isFailure);
  if (broken) throw breakdown(broken.reason);
  return action !== "pass" && (action !== "redact" || stage === "output");
}

function blockingLayer({ cause, reason }: Blocked): string {
  if (cause === "error") throw breakdown(reason);
  return cause;
}

function breakdown(reason: string): GuardError {
  return new GuardError("CHECK_FAILED", { problem: reason, nextStep: "Repair it, and run the attacks again." });
}
