import type { Check, CheckResult, Flag, Subject } from "../../core/check.js";
import { runChecks } from "../../core/run-check.js";
import type { Finding, Scores } from "../../core/verdict.js";
import { REMOTE_TIMEOUT_MS } from "./rail.js";

const NAME = "rails";

/**
 * Checks that take turns: each group runs side by side, and only if the ones before it refused nothing.
 * Masking checks stay outside, since a guard runs them first whatever their place.
 */
export function inOrder(groups: Check[][]): Check[] {
  const masking = groups.flat().filter(({ masks }) => masks);
  const steps = groups.map((group) => group.filter(({ masks }) => !masks)).filter((group) => group.length > 0);
  if (steps.length <= 1) return [...masking, ...steps.flat()];

  async function run(subject: Subject): Promise<CheckResult> {
    const findings: Flag[] = [];
    const scores: Scores = {};
    for (const step of steps) {
      for (const { check, flags, failed, scores: more } of await runChecks(step, subject.text, subject)) {
        Object.assign(scores, more);
        const own = (flag: Flag): Flag => ({
          ...flag,
          hazard: check.name,
          action: check.action ?? flag.action,
          route: check.route ?? flag.route,
          reply: check.reply ?? flag.reply,
        });
        if (!check.observe && !(failed && check.failOpen)) findings.push(...(failed ? flags : flags.map(own)));
      }
      if (findings.some(({ action }) => action !== "redact")) break;
    }
    return { findings, scores };
  }
  return [...masking, { name: NAME, run, timeoutMs: REMOTE_TIMEOUT_MS * steps.length }];
}

/** The rail or check that raised a finding. */
export function railOf({ check, hazard }: Finding): string {
  return check === NAME ? hazard : check;
}
