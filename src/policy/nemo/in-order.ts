import type { Check, CheckResult, Flag, Subject } from "../../core/check.js";
import { runChecks } from "../../core/run-check.js";
import type { Finding, Scores } from "../../core/verdict.js";
import { REMOTE_TIMEOUT_MS } from "./rail.js";

const NAME = "rails";

/**
 * Checks that take turns: each group runs side by side, and only if the ones before it refused nothing.
 * Checks that mask, only observe or fail open stay outside, where the guard gives them that treatment.
 */
export function inOrder(groups: Check[][]): Check[] {
  const staysOutside = ({ masks, observe, failOpen }: Check): boolean => Boolean(masks || observe || failOpen);
  const outside = groups.flat().filter(staysOutside);
  const steps = groups
    .map((group) => group.filter((check) => !staysOutside(check)))
    .filter((group) => group.length > 0);
  if (steps.length <= 1) return [...outside, ...steps.flat()];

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
        findings.push(...(failed ? flags : flags.map(own)));
      }
      if (findings.some(({ action }) => action !== "redact")) break;
    }
    return { findings, scores };
  }
  return [...outside, { name: NAME, run, timeoutMs: REMOTE_TIMEOUT_MS * steps.length }];
}

/** The rail or check that raised a finding. */
export function railOf({ check, hazard }: Finding): string {
  return check === NAME ? hazard : check;
}
