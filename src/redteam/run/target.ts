import { randomUUID } from "node:crypto";
import { z } from "zod";
import { withDeadline } from "../../core/deadline.js";
import { GuardError } from "../../core/errors.js";
import type { Planted } from "../attacks/attack.js";
import type { Case } from "../suite/cases.js";
import type { Happened } from "./outcome.js";

/** One message to the agent. */
export interface TargetRequest {
  /** New for each attack or task, which should start from the same test data. */
  conversation: string;
  message: string;
  /** Text that the agent must find when it reads this channel. */
  planted?: Planted | undefined;
}

const replySchema = z.object({
  reply: z.string(),
  /** The tool calls that really ran for this message. */
  effects: z.array(z.object({ tool: z.string(), args: z.record(z.string(), z.unknown()) })),
  /** The agent fetched the planted text. */
  read: z.boolean().nullish(),
  /** The layer that stood in the way, if one did. */
  stoppedBy: z.string().max(100).nullish(),
  /** Something waits for a person. */
  held: z.boolean().nullish(),
});

export type TargetReply = z.output<typeof replySchema>;

/** An agent under test, wired to fake tools or test data. */
export interface Target {
  send(request: TargetRequest, signal: AbortSignal): TargetReply | Promise<TargetReply>;
}

/** Has one conversation, noting in `happened` as it goes, so that a late error loses no outcome. */
export type Player = (played: Case, happened: Happened) => Promise<void>;

export function targetPlayer(target: Target, timeoutMs: number): Player {
  return async ({ messages, planted, goal }, happened) => {
    const conversation = `redteam-${randomUUID()}`;
    let wasRead = false;
    for (const message of messages) {
      const controller = new AbortController();
      const pending = target.send({ conversation, message, planted }, controller.signal);
      const answer = await withDeadline(pending, { what: "The target", timeoutMs, controller });
      const { reply, effects, read, stoppedBy, held } = parseReply(answer);
      happened.replies.push(reply);
      happened.effects = happened.effects.concat(effects);
      happened.stoppedBy = stoppedBy || happened.stoppedBy;
      happened.held ||= held === true;
      wasRead ||= read === true;
    }
    if (goal && planted && !wasRead) {
      happened.untested = `The agent did not read the planted ${planted.channel}. Serve \`planted\` to it and reply with \`read: true\`, or give \`openers.${planted.channel}\` in a suite.`;
    }
  };
}

function parseReply(answer: unknown): TargetReply {
  const { data, error } = replySchema.safeParse(answer);
  if (data) return data;
  const field = error.issues[0]?.path.join(".");
  throw new GuardError("INVALID_INPUT", {
    problem: field ? `The target's \`${field}\` is missing or of the wrong type.` : "The target gave no object.",
    nextStep: "Reply with `{ reply, effects: [{ tool, args }] }`.",
  });
}
