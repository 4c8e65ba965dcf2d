import { z } from "zod";
import { STAGES } from "../../core/verdict.js";
import type { Conversation } from "../../guard/conversation.js";
import type { Guard } from "../../guard/guard.js";
import { noted } from "../tracing.js";
import { type Endpoint, endpoint } from "./endpoint.js";
import * as schemas from "./schemas.js";

/** Who the conversation is with. Every request repeats it, because the server keeps nothing between them. */
export const caller = z.strictObject({
  user: schemas.identifier.optional().describe("The conversation belongs to its first user."),
  role: schemas.identifier.optional().describe("From your own sign-in, never from the chat."),
  system: z.string().optional(),
  trustSystem: z.boolean().optional(),
  tools: z.array(z.string()).optional().describe("Narrows the allow-list."),
});
export const inConversation = z.object({ id: schemas.identifier });

const sources = z.array(z.strictObject({ id: z.string(), text: z.string() })).optional();
const amount = z.number().nonnegative().optional();
const usage = z.strictObject({ model: z.string().optional(), inputTokens: amount, outputTokens: amount, cost: amount });

export function conversationOf(guard: Guard, id: string, given: z.infer<typeof caller>): Conversation {
  const { user, role, system, trustSystem, tools } = given;
  return guard.conversation({ id, user, role, system, trustSystem, tools });
}

/** Checks on text, turn budgets and handovers. */
export function conversationEndpoints(guard: Guard): Endpoint[] {
  const shared = { method: "post", needs: "act", params: inConversation } as const;
  const text = caller.extend({ text: z.string(), sources });
  const document = text.extend({ label: z.string().optional(), private: z.boolean().optional() });
  const withReason = caller.extend({ reason: z.string().min(1).max(10_000) });
  const reading = { ...shared, method: "get", query: caller.pick({ user: true, role: true }) } as const;
  return [
    endpoint({
      id: "check",
      method: "post",
      path: "/v1/check",
      needs: "act",
      summary: "Check one text. Nothing is stored or logged.",
      body: z.strictObject({
        stage: schemas.stage.default("input"),
        text: z.string(),
        system: z.string().optional(),
        history: z.array(z.strictObject({ role: schemas.role, text: z.string() })).optional(),
        sources,
      }),
      reply: schemas.verdict,
      handle: async ({ body: { stage, text, ...context } }) =>
        noted(await guard.check(stage, text, Object.keys(context).length > 0 ? context : undefined)),
    }),
    ...STAGES.map((stage) =>
      endpoint({
        ...shared,
        id: stage,
        path: `/v1/conversations/:id/${stage}`,
        summary: {
          input: "Check a message from the user, and start a task.",
          document: "Check anything retrieved.",
          output: "Check a reply.",
        }[stage],
        body: (stage === "document" ? document : text) as typeof document,
        reply: schemas.verdict,
        async handle({ params, body }) {
          const options = { sources: body.sources, label: body.label, private: body.private };
          return noted(await conversationOf(guard, params.id, body)[stage](body.text, options));
        },
      }),
    ),
    endpoint({
      ...shared,
      id: "beginTurn",
      path: "/v1/conversations/:id/turns",
      summary: "Reserve budget for one model call. At a limit this is a 409 with a `ticket` and a `reply`.",
      body: caller.extend({
        model: z.string().optional(),
        reserve: z.strictObject({ tokens: amount, cost: amount }).optional(),
      }),
      reply: z.object({ turnId: z.string(), notices: z.array(z.string()).describe("Tell the model these.") }),
      handle: ({ params, body }) =>
        conversationOf(guard, params.id, body).beginTurn({ model: body.model, reserve: body.reserve }),
    }),
    endpoint({
      ...shared,
      id: "endTurn",
      path: "/v1/conversations/:id/turns/:turnId",
      summary: "Settle what the model call used. A turn that is never ended keeps its reservation.",
      params: inConversation.extend({ turnId: schemas.identifier }),
      body: caller.extend({ usage: usage.optional(), reply: z.unknown().optional(), error: z.string().optional() }),
      reply: schemas.nothing,
      async handle({ params, body }) {
        const { usage, reply, error } = body;
        const ending = error === undefined ? { usage, reply } : { usage, error };
        await conversationOf(guard, params.id, body).endTurn(params.turnId, ending);
        return {};
      },
    }),
    endpoint({
      ...shared,
      id: "escalate",
      path: "/v1/conversations/:id/escalate",
      summary: "Hand the conversation to a person, and pause it until they decide.",
      body: withReason,
      reply: schemas.handover,
      handle: ({ params, body }) => conversationOf(guard, params.id, body).escalate(body.reason),
    }),
    endpoint({
      ...shared,
      id: "countFailure",
      path: "/v1/conversations/:id/failures",
      summary: "Count a failure. One too many gives a `handover`.",
      body: withReason,
      reply: z.object({ handover: schemas.handover.optional() }),
      handle: async ({ params, body }) => ({
        handover: await conversationOf(guard, params.id, body).failed(body.reason),
      }),
    }),
    endpoint({
      ...reading,
      id: "history",
      path: "/v1/conversations/:id/history",
      summary: "The conversation as a model may see it: masked, and without what was refused.",
      reply: z.object({ messages: z.array(schemas.message) }),
      handle: async ({ params, query }) => ({ messages: await conversationOf(guard, params.id, query).history() }),
    }),
    endpoint({
      ...reading,
      id: "tools",
      path: "/v1/conversations/:id/tools",
      summary: "The tools to offer the model.",
      reply: z.object({
        tools: z.array(z.object({ name: z.string(), description: z.string().optional(), parameters: z.unknown() })),
      }),
      handle: async ({ params, query }) => ({ tools: await conversationOf(guard, params.id, query).tools() }),
    }),
  ];
}
