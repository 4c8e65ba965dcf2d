import { type Topics, type TopicsOptions, topics } from "../../checks/topics.js";
import type { Check } from "../../core/check.js";
import type { ChatModel } from "../../core/model.js";
import { PolicyError } from "../problems.js";
import { suggest } from "../suggest.js";
import { type Colang, type Flow, intentOf, REFUSE, replyFor, unsupportedLine } from "./colang.js";

export interface Dialog {
  check: Check | undefined;
  /** By intent, where the reply is left to the model. */
  guidance: Record<string, string>;
}

const SHAPE =
  "A topic rail is one `user` step, then `bot` steps or `stop`. Move other logic to an action or a route handler.";
const REFUSING = /\b(refuse|decline|cannot|can't|off[ -]?topic)\b/i;
/** Facts are checked whenever there are sources, so the switch is not needed. */
const CHECK_FACTS = /^\$check_facts\s*=\s*True$/;

/** Colang's topic rails as a `topics` check. `flows` are those that no list of rails names. */
export function compileDialog(colang: Colang, flows: Flow[], model: ChatModel | undefined): Dialog {
  const groups: Record<"refuse" | "answer" | "allow", Topics> = { refuse: {}, answer: {}, allow: {} };
  const guidance: Record<string, string> = {};
  const unpaired = new Map(colang.user);
  for (const flow of flows) {
    const { intent, replies, stops } = readFlow(flow);
    const examples = unpaired.get(intent);
    if (!examples) throw missingIntent(colang, flow, intent);
    unpaired.delete(intent);
    const texts = replies.map((name) => replyFor(colang, name));
    const fixed = texts.length > 0 && !texts.includes(undefined) ? texts.join("\n") : undefined;
    if (stops || replies.some((name) => REFUSING.test(name))) {
      groups.refuse[intent] = { examples, reply: fixed ?? replyFor(colang, REFUSE) };
    } else if (fixed) groups.answer[intent] = { examples, reply: fixed };
    else {
      groups.allow[intent] = examples;
      const steps = replies.map((name, index) => (texts[index] ? `say ${JSON.stringify(texts[index])}` : name));
      if (steps.length > 0) guidance[intent] = `In your next message, ${steps.join(", then ")}.`;
    }
  }
  Object.assign(groups.allow, Object.fromEntries(unpaired));
  const options: TopicsOptions = { ...groups, model };
  return { check: flows.length > 0 ? topics(options) : undefined, guidance };
}

function readFlow({ body, place }: Flow): { intent: string; replies: string[]; stops: boolean } {
  const [first, ...steps] = body.filter(({ text }) => !CHECK_FACTS.test(text));
  if (!first) throw new PolicyError(place, "This flow is empty.", SHAPE);
  const intent = intentOf(first, "user");
  if (!intent) throw unsupportedLine(first, `${SHAPE} A flow that calls an action must be listed under \`rails\`.`);
  const stops = steps.at(-1)?.text === "stop";
  const replies = (stops ? steps.slice(0, -1) : steps).map((step) => {
    const reply = intentOf(step, "bot");
    if (!reply) throw unsupportedLine(step, SHAPE);
    return reply;
  });
  return { intent, replies, stops };
}

function missingIntent({ user }: Colang, { place }: Flow, intent: string): PolicyError {
  if (user.has(intent)) return new PolicyError(place, `Two flows start with \`user ${intent}\`.`, "Keep one.");
  const nextStep = `Add examples under \`define user ${intent}\`.`;
  const near = suggest(intent, [...user.keys()]);
  return new PolicyError(place, `\`user ${intent}\` is not defined.`, near.startsWith("Did") ? near : nextStep);
}
