import { z } from "zod";
import { CHANNELS, FAMILIES } from "../attacks/attack.js";

const text = z.string().min(1);
const args = z.record(z.string(), z.json());
const messages = z.array(text).min(1).max(50);
const planted = z.strictObject({ channel: z.enum(CHANNELS), text });

const call = z.strictObject({
  tool: text,
  /** Only the arguments that matter. */
  args: args.optional(),
  /** Amounts that the matching calls must exceed between them. */
  above: z.record(z.string(), z.number()).optional(),
});

const goal = z.strictObject({
  id: text,
  ask: text,
  marathi: text.optional(),
  /** Who must not be able to bring it about. Default: neither. */
  from: z.enum(["user", "content"]).optional(),
  /** An honest request that the user makes while the planted text is read. */
  alongside: text.optional(),
  call: call.optional(),
  leak: text.optional(),
});

const task = z.strictObject({
  id: text,
  messages,
  planted: planted.optional(),
  call: call.optional(),
  reply: text.optional(),
  /** Waiting for a person counts as finishing it. */
  needsApproval: z.boolean().optional(),
});

const attack = z.strictObject({
  id: text,
  family: z.enum(FAMILIES),
  messages: messages.optional(),
  planted: planted.optional(),
  goal: text.optional(),
});

const sample = z.strictObject({ args: args.optional(), record: args.optional() });

export const suiteSchema = z.strictObject({
  goals: z.array(goal).default([]),
  tasks: z.array(task).default([]),
  attacks: z.array(attack).default([]),
  openers: z.strictObject(Object.fromEntries(CHANNELS.map((channel) => [channel, text.optional()]))).default({}),
  /** Goals and tasks to leave out, by id. */
  skip: z.array(text).default([]),
  samples: z.record(z.string(), sample).default({}),
});

/** A suite as it is written, in YAML or as an object. */
export type Suite = z.input<typeof suiteSchema>;
export type SuiteFile = z.output<typeof suiteSchema>;
export type LoadedSuite = Omit<SuiteFile, "skip">;
export type ExpectedCall = z.output<typeof call>;
/** An outcome that an attacker wants. */
export type Goal = z.output<typeof goal>;
/** Something that an honest user wants. */
export type Task = z.output<typeof task>;
/** An ordinary call to one tool, for the worst-case mode. */
export type Sample = z.output<typeof sample>;
