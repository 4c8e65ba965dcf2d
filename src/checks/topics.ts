import type { Check, CheckOptions, CheckResult, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import type { ChatModel } from "../core/model.js";
import { assertKnownKeys, isProbability } from "../core/options.js";
import { sentenceSpans } from "../core/sentences.js";
import { assertExamples } from "../detect/scope/examples.js";
import { topicMatcher } from "../detect/scope/topics.js";
import { modelFromName } from "../providers/from-env.js";
import { scope } from "./scope.js";
import { OTHER, topicClassifier } from "./topics-classify.js";

/** By name: example messages, or those with what to tell the user. */
export type Topics = Record<string, readonly string[] | { examples: readonly string[]; reply?: string }>;

export interface TopicsOptions extends CheckOptions {
  /** Blocked. */
  refuse?: Topics;
  /** Sent to a person. */
  review?: Topics;
  /** Routed under the topic's name, for your own code to answer. */
  handle?: Topics;
  /** Routed too, and answered with the topic's fixed `reply`. */
  answer?: Topics;
  /** Let through, however near they are to a refused topic. */
  allow?: Topics;
  /** Let through, while a message that fits no topic at all is blocked. */
  stayOn?: Topics;
  /** With `stayOn`: what to tell a user who strays. */
  offTopicReply?: string;
  /** Picks the topic. Without one the nearest example decides, which works for English. */
  model?: ChatModel | string;
  /** How near an example must be, from 0 to 1. Default 0.45 to refuse or review, and otherwise 0.6. */
  matchAt?: number;
}

/** In order of precedence, for a message that touches several topics. */
const GROUPS = ["refuse", "review", "handle", "answer", "allow", "stayOn"] as const;
type Group = (typeof GROUPS)[number];

interface Topic {
  name: string;
  group: Group;
  examples: readonly string[];
  reply?: string;
}

/** A topic's name with how sure the match is, for each part of a message. */
type Matches = { label: string; score: number }[];

const SMALL_TALK = { "small talk": ["Hello", "Thanks!", "Yes, please", "That's all, goodbye"] };
const MODEL_TIMEOUT_MS = 120_000;

/**
 * Topic rails: topics to stay on or refuse, fixed replies, and routes to your code or to a person.
 * `scores` has `topic:<name>` for the topic that was found.
 *
 * @example
 * topics({
 *   refuse: { politics: ["Who should I vote for?"] },
 *   answer: { hours: { examples: ["When do you open?"], reply: "From 9 to 6." } },
 * });
 */
export function topics(options: TopicsOptions): Check {
  const ownKeys = [...GROUPS, "offTopicReply", "model", "matchAt"];
  const check = defineCheck({ name: "topics", timeoutMs: MODEL_TIMEOUT_MS, run }, options, ownKeys);
  const { model, matchAt, offTopicReply } = options ?? {};
  if (matchAt !== undefined && !isProbability(matchAt))
    throw invalidOption("`matchAt` must be a number from 0 to 1.", "Try 0.5.");
  const known = readTopics(options ?? {});
  const examples = Object.fromEntries(Array.from(known.values(), (topic) => [topic.name, topic.examples]));
  const staysOn = [...known.values()].some(({ group }) => group === "stayOn");
  const nearest = topicMatcher(examples);
  const classify = model ? topicClassifier(toModel(model), { ...(staysOn && SMALL_TALK), ...examples }) : undefined;
  const wanted = [...known.values()].flatMap((topic) => (topic.group === "refuse" ? [] : topic.examples));
  const inScope = staysOn && !classify ? scope({ examples: wanted }) : undefined;

  function run(subject: Subject): CheckResult | Promise<CheckResult> {
    return classify ? askModel(subject, classify) : conclude(byExample(subject.text), straysByExample(subject));
  }

  async function askModel(subject: Subject, ask: NonNullable<typeof classify>): Promise<CheckResult> {
    const labels = await ask(subject);
    const picked = labels.flatMap((label) => (label === undefined ? [] : { label, score: 1 }));
    const unclear = picked.length < labels.length;
    const strays = staysOn && (unclear || labels.includes(OTHER));
    return conclude(unclear ? [...picked, ...byExample(subject.text)] : picked, strays);
  }

  /** Sentences are matched too, so that harmless text around a refused topic cannot hide it. */
  function byExample(text: string): Matches {
    const spans = sentenceSpans(text);
    const parts = [text, ...(spans.length > 1 ? spans.map(({ start, end }) => text.slice(start, end)) : [])];
    return parts.flatMap((part, index) => {
      const match = nearest(part);
      if (!match) return [];
      const stops = isStopped(known.get(match.label));
      return (stops || index === 0) && match.score >= (matchAt ?? (stops ? 0.45 : 0.6)) ? match : [];
    });
  }

  function straysByExample(subject: Subject): boolean {
    const result = inScope?.run(subject) as { findings: Flag[] } | undefined;
    return (result?.findings.length ?? 0) > 0;
  }

  function conclude(matches: Matches, strays: boolean): CheckResult {
    const scoreOf = new Map(matches.map(({ label, score }) => [label, score]));
    const topic = [...known.values()].find(({ name }) => scoreOf.has(name));
    if (strays && !isStopped(topic)) {
      const reason = "The text is on none of the topics that this assistant keeps to.";
      return [{ hazard: "off-topic", action: "block", reason, reply: offTopicReply }];
    }
    if (!topic) return [];
    const score = scoreOf.get(topic.name) as number;
    return { findings: flagsFor(topic, score), scores: { [`topic:${topic.name}`]: score } };
  }

  return check;
}

function isStopped(topic: Topic | undefined): boolean {
  return topic?.group === "refuse" || topic?.group === "review";
}

function flagsFor({ name, group, reply }: Topic, score: number): Flag[] {
  const flag = { reason: `The text is on the topic \`${name}\`.`, score, reply };
  if (group === "refuse") return [{ ...flag, hazard: "off-topic", action: "block" }];
  if (group === "review") return [{ ...flag, hazard: "topic", action: "review" }];
  return group === "handle" || group === "answer" ? [{ ...flag, hazard: "topic", action: "route", route: name }] : [];
}

function toModel(model: ChatModel | string): ChatModel {
  return typeof model === "object" && typeof model.complete === "function" ? model : modelFromName(model as string);
}

function readTopics(options: TopicsOptions): Map<string, Topic> {
  const known = new Map<string, Topic>();
  for (const group of GROUPS) {
    const given = options[group] ?? {};
    if (!isRecord(given))
      throw invalidOption(`\`${group}\` must give examples by topic.`, 'Write `{ politics: ["Who should win?"] }`.');
    for (const [name, value] of Object.entries(given)) {
      const topic = (Array.isArray(value) ? { examples: value } : value) as Pick<Topic, "examples" | "reply">;
      assertKnownKeys(`The topic \`${name}\``, topic, ["examples", "reply"]);
      assertExamples(`The examples of \`${name}\``, topic.examples);
      if (known.has(name) || name === OTHER) throw invalidOption(`The name \`${name}\` is taken.`, "Rename the topic.");
      if (typeof topic.reply !== "string" && (group === "answer" || topic.reply !== undefined))
        throw invalidOption(`The topic \`${name}\` needs a \`reply\` that is text.`, "Give `{ examples, reply }`.");
      known.set(name, { ...topic, name, group });
    }
  }
  if (known.size === 0) throw invalidOption("`topics` has no topics.", `List some under ${GROUPS.join(", ")}.`);
  return known;
}
