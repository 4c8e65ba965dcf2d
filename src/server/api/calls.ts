import { z } from "zod";
import { asJson, type Outcome } from "../../actions/outcome.js";
import { parseExactJson } from "../../core/exact-json.js";
import type { Claim } from "../../guard/calls.js";
import { Guard } from "../../guard/guard.js";
import { findTicket } from "../../review/queue.js";
import { noted } from "../tracing.js";
import { caller, conversationOf, inConversation } from "./conversations.js";
import { type Endpoint, endpoint } from "./endpoint.js";
import * as schemas from "./schemas.js";
import { pollFor, waitMs } from "./waiting.js";

/** The gate, for callers that run their tools themselves. */
export function callEndpoints(guard: Guard, closing: AbortSignal): Endpoint[] {
  const runtime = Guard.runtimeOf(guard);
  const runsHere = (tool: string): boolean => runtime.settings.tools.get(tool)?.definition.run !== undefined;
  const isDecided = (ticket: string): Promise<true | undefined> =>
    runtime.use(async ({ store }) => (await findTicket(store, ticket)).status !== "open" || undefined);
  return [
    endpoint({
      id: "call",
      method: "post",
      path: "/v1/conversations/:id/calls",
      needs: "act",
      summary:
        "Put a tool call through the gate. Run it only if the answer is `claimed`, then report. Repeat a `held` call to claim it once it is approved.",
      params: inConversation,
      body: caller.extend({
        tool: z.string(),
        args: z.unknown().default({}).describe("An object, or the JSON text of one."),
        callId: schemas.identifier.describe("Unique in the conversation. It makes repeating the request safe."),
        waitMs,
      }),
      reply: z.union([schemas.claim, schemas.outcome]),
      async handle({ params, body, c }) {
        const chat = conversationOf(guard, params.id, body);
        const { tool, args, callId } = body;
        const step = runsHere(tool) ? "call" : "claim";
        const first = await chat[step](tool, args, { callId });
        if (first.status !== "held" || body.waitMs === 0) return answer(first);
        // A claim made for a caller who has gone would end as `unknown`.
        const decided = await pollFor(() => isDecided(first.ticket), body.waitMs, [closing, c.req.raw.signal]);
        return answer(decided ? await chat[step](tool, args, { callId }) : first);
      },
    }),
    endpoint({
      id: "report",
      method: "post",
      path: "/v1/conversations/:id/calls/:callId/report",
      needs: "act",
      summary: "Say how a claimed call ended. One that is not reported within the tool's timeout becomes `unknown`.",
      params: inConversation.extend({ callId: schemas.identifier }),
      body: caller
        .extend({ result: z.unknown().optional(), error: z.string().optional() })
        .refine(({ result, error }) => (result === undefined) !== (error === undefined), "Give `result` or `error`."),
      parseBody: parseExactJson,
      reply: schemas.outcome,
      async handle({ params, body }) {
        const { result, error } = body;
        return noted(asJson(await conversationOf(guard, params.id, body).report(params.callId, { result, error })));
      },
    }),
  ];
}

function answer(decision: Claim | Outcome): Claim | Outcome {
  return noted(decision.status === "claimed" ? decision : asJson(decision));
}
