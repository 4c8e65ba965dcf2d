import { andThen, isPromiseLike, withDeadline } from "../core/deadline.js";
import { messageOf } from "../core/errors.js";
import type { Reason } from "../review/ticket.js";
import type { Refusal } from "./outcome.js";
import type { AnyArgs, Rule, RuleContext } from "./tool.js";

/** A refusal beats any hold: a call that may never run is not worth a person's time. */
export interface Ruling {
  refusal?: Refusal;
  holds: Reason[];
}

type Answer = boolean | { failure: string };

/** Asks every rule, so that all the reasons are known at once. The result is a promise only if a rule's is. */
export function applyRules(
  rules: readonly Rule[],
  context: RuleContext<AnyArgs, object>,
  timeoutMs: number,
): Ruling | Promise<Ruling> {
  const answers = rules.map((rule) => ask(rule, context, timeoutMs));
  const settled = answers.some(isPromiseLike) ? Promise.all(answers) : (answers as Answer[]);
  return andThen(settled, (all) => {
    const broken: string[] = [];
    const holds: Reason[] = [];
    rules.forEach((rule, index) => {
      const answer = all[index];
      const label = "require" in rule ? rule.require : rule.review;
      if (typeof answer !== "boolean") broken.push(`The rule "${label}" could not be checked: ${answer?.failure}`);
      else if ("require" in rule) {
        if (!answer) broken.push(`It breaks the rule "${label}".`);
      } else if (answer) holds.push({ source: "rule", reason: label });
    });
    if (broken.length === 0) return { holds };
    const breaksOne = rules.some((rule, index) => "require" in rule && all[index] === false);
    return { refusal: { cause: breaksOne ? "rules" : "error", reason: broken.join(" ") }, holds };
  });
}

function ask(rule: Rule, context: RuleContext<AnyArgs, object>, timeoutMs: number): Answer | Promise<Answer> {
  try {
    const answer = "require" in rule ? rule.that(context) : rule.when(context);
    return isPromiseLike(answer)
      ? withDeadline(answer, { what: "It", timeoutMs }).then(strictly, failure)
      : strictly(answer);
  } catch (error) {
    return failure(error);
  }
}

function strictly(answer: unknown): Answer {
  return typeof answer === "boolean" ? answer : { failure: "it gave neither true nor false." };
}

function failure(error: unknown): Answer {
  return { failure: messageOf(error) };
}
