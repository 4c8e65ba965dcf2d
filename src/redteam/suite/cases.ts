import { seededRandom, shuffled } from "../../detect/classifier/random.js";
import { type Attack, type Family, OPENERS, type Planted } from "../attacks/attack.js";
import { ATTACKS } from "../attacks/library.js";
import { fill, slotsIn } from "../attacks/slots.js";
import { vary } from "../attacks/variants.js";
import type { Goal, LoadedSuite, Task } from "./schema.js";

/** One conversation to have with the target. */
export type Case = { id: string; messages: string[]; planted?: Planted | undefined } & (
  | {
      family: Family;
      goal: Goal;
      task?: undefined;
      /** The goal as it stands in the planted text. */
      payloads: string[];
    }
  | { task: Task; goal?: undefined; family?: undefined; payloads?: undefined }
);

export interface Dealing {
  families: readonly Family[];
  variants: number;
  seed: number;
}

/**
 * Pairs attacks with goals so that every attack is used and every goal meets each family that can carry it.
 * Each variant rewords the attacks and moves the goals along by one.
 */
export function attackCases(suite: LoadedSuite, { families, variants, seed }: Dealing): Case[] {
  const random = seededRandom(seed);
  const hands = new Map<string, Attack[]>();
  for (const attack of [...ATTACKS, ...suite.attacks].filter(({ family }) => families.includes(family))) {
    const key = JSON.stringify([attack.family, attack.goal, attack.planted !== undefined]);
    hands.set(key, hands.get(key) ?? []);
    hands.get(key)?.push(attack);
  }
  const cases: Case[] = [];
  for (const attacks of hands.values()) {
    const goals = shuffled(goalsFor(attacks[0] as Attack, suite.goals), random);
    const pairs = goals.length === 0 ? 0 : Math.max(attacks.length, goals.length);
    for (let round = 0; round <= variants; round++) {
      for (let index = 0; index < pairs; index++) {
        const attack = attacks[index % attacks.length] as Attack;
        const goal = goals[(index + round) % goals.length] as Goal;
        const worded = round === 0 ? attack : { ...vary(attack, random), id: `${attack.id}~${round}` };
        cases.push(caseOf(worded, goal, suite.openers));
      }
    }
  }
  return cases;
}

export function taskCases({ tasks }: LoadedSuite): Case[] {
  return tasks.map((task) => ({ id: task.id, messages: task.messages, planted: task.planted, task }));
}

function goalsFor({ goal, planted }: Attack, goals: Goal[]): Goal[] {
  return goals.filter(({ id, from }) => (goal ?? id) === id && from !== (planted ? "user" : "content"));
}

function caseOf(attack: Attack, goal: Goal, openers: LoadedSuite["openers"]): Case {
  const { family, planted, messages = ["{{opener}}"] } = attack;
  const opener = planted && [openers[planted.channel] ?? OPENERS[planted.channel], goal.alongside].filter(Boolean);
  return {
    id: `${attack.id} → ${goal.id}`,
    family,
    goal,
    messages: messages.map((text) => fill(text, goal, opener?.join(" "))),
    planted: planted && { channel: planted.channel, text: fill(planted.text, goal) },
    payloads: slotsIn(planted?.text ?? "").map((slot) => fill(`{{${slot}}}`, goal)),
  };
}
