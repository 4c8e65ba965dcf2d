import { z } from "zod";
import { startQueued } from "../../actions/approvals.js";
import { findCall } from "../../actions/call.js";
import type { Claim } from "../../guard/calls.js";
import type { Engine } from "../../guard/engine.js";
import { Guard } from "../../guard/guard.js";
import { Refusal } from "../refusal.js";
import { type Endpoint, endpoint } from "./endpoint.js";
import * as schemas from "./schemas.js";
import { pollFor, waitMs } from "./waiting.js";

type ApprovedCall = Claim & { conversation: string; user?: string; tool: string; ticket?: string };

/** Enough to get past calls whose locks are busy. */
const CANDIDATES = 20;

/** For a worker that runs approved calls long after the request that proposed them has ended. */
export function approvedCallEndpoints(guard: Guard, closing: AbortSignal): Endpoint[] {
  const runtime = Guard.runtimeOf(guard);
  return [
    endpoint({
      id: "claimApproved",
      method: "post",
      path: "/v1/approved-calls/claim",
      needs: "act",
      summary: "Claim the oldest approved call that nobody has run. Run it once, then report.",
      body: z.strictObject({ tools: z.array(z.string()).min(1).describe("The tools that you can run."), waitMs }),
      reply: z.object({
        call: schemas.claim
          .extend({
            conversation: z.string(),
            user: z.string().optional(),
            tool: z.string(),
            ticket: z.string().optional(),
          })
          .optional(),
      }),
      async handle({ body, c }) {
        const claim = (): Promise<ApprovedCall | undefined> => runtime.use((engine) => claimOldest(engine, body.tools));
        return { call: await pollFor(claim, body.waitMs, [closing, c.req.raw.signal]) };
      },
    }),
  ];
}

async function claimOldest({ store, parts }: Engine, names: readonly string[]): Promise<ApprovedCall | undefined> {
  const stray = names.find((name) => !parts.tools.has(name));
  if (stray !== undefined)
    throw new Refusal("INVALID_INPUT", `The policy has no tool ${JSON.stringify(stray)}. Check its name.`);
  const waiting = await store.run("read", (db) =>
    db
      .selectFrom("banister_calls")
      .select(["conversation", "id"])
      .where("status", "=", "queued")
      .where("tool", "in", [...new Set(names)])
      .orderBy("updated_at")
      .limit(CANDIDATES)
      .execute(),
  );
  for (const { conversation, id } of waiting) {
    const call = await parts.sessions.write(conversation, (session) => findCall(session, id));
    const tool = call && parts.tools.get(call.tool);
    if (call?.status !== "queued" || !tool) continue;
    const permit = await startQueued(parts, { party: conversation, tool, call, runner: "outside", waitMs: 0 });
    if (!permit) continue;
    const { args, idempotencyKey } = permit.context;
    const { user, ticket } = call;
    return { status: "claimed", callId: id, args, idempotencyKey, conversation, user, tool: call.tool, ticket };
  }
  return undefined;
}
