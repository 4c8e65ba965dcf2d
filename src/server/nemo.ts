import { randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { GuardError } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import type { Bot, Generated } from "../policy/bot.js";
import { type BotMessage, invalidRequest } from "../policy/messages.js";

export interface NemoOptions {
  /** By config id. */
  bots: ReadonlyMap<string, Bot>;
  /** The config for a request that names none. */
  defaultId?: string | undefined;
  /** A gateway is mounted after these routes: it gets /v1/models, and each chat request that names no config. */
  passOn?: boolean;
}

const selection = {
  config_id: z.string().nullish(),
  config_ids: z.array(z.string()).max(1, "must name one config; combine several with `extends`").nullish(),
  thread_id: z.string().min(16).max(255).nullish(),
  context: z.record(z.string(), z.unknown()).nullish(),
  state: z.null("is not accepted; use `thread_id`").optional(),
  // A client may ask for logs, which it does not get, but never for fewer rails.
  options: z.object({ rails: z.undefined("cannot be chosen by the client").optional() }).nullish(),
  rail_types: z
    .array(z.enum(["input", "output"]))
    .min(1)
    .nullish(),
};

/** Older releases of NeMo took the `guardrails` fields at the top. */
const requestSchema = z.object({
  ...selection,
  guardrails: z.object(selection).nullish(),
  messages: z.array(z.unknown()),
  user: z.string().nullish(),
  stream: z.boolean().nullish(),
  temperature: z.number().nullish(),
  max_tokens: z.number().positive().nullish(),
  max_completion_tokens: z.number().positive().nullish(),
  stop: z.union([z.string(), z.array(z.string())]).nullish(),
  tools: z.array(z.unknown()).max(0, "are served by the gateway, not by a config").nullish(),
});

type Body = z.infer<typeof requestSchema>;

/** NeMo Guardrails' chat, checks and configs endpoints, over any number of bots: a door for `createServer`. */
export function nemoRoutes({ bots, defaultId, passOn = false }: NemoOptions): Hono {
  function choose(body: Body): { id: string; bot: Bot } {
    const id = body.config_id ?? body.config_ids?.[0] ?? defaultId;
    const nextStep = "Set `guardrails.config_id` to an id from GET /v1/rails/configs.";
    if (id === undefined) throw invalidRequest("The request names no config, and there is no default.", nextStep);
    const bot = bots.get(id);
    if (!bot) throw new GuardError("NOT_FOUND", { problem: "There is no config with that id.", nextStep });
    return { id, bot };
  }

  const app = new Hono();
  app.get("/v1/health", (c) => c.json({ status: "pass" }));
  app.get("/v1/rails/configs", (c) => c.json(Array.from(bots.keys(), (id) => ({ id }))));
  app.get("/v1/models", (c, next) => {
    const names = new Set([...bots.values()].flatMap(({ modelName }) => modelName ?? []));
    const data = Array.from(names, (id) => ({ id, object: "model", created: 0, owned_by: "banister" }));
    return passOn ? next() : Promise.resolve(c.json({ object: "list", data }));
  });

  app.post("/v1/checks", async (c) => {
    const body = readBody(await jsonOf(c.req.raw));
    const options = { sides: body.rail_types ?? undefined, signal: c.req.raw.signal };
    return c.json(await choose(body).bot.check(messagesOf(body), options));
  });

  app.post("/v1/chat/completions", async (c, next) => {
    const json = await jsonOf(passOn ? c.req.raw.clone() : c.req.raw);
    if (passOn && !namesConfig(json)) return next();
    const body = readBody(json);
    const { id, bot } = choose(body);
    const generated = await bot.generate({
      messages: messagesOf(body),
      conversation: body.thread_id ? { id: `${id}/${body.thread_id}`, user: body.user ?? undefined } : undefined,
      maxTokens: body.max_completion_tokens ?? body.max_tokens ?? undefined,
      temperature: body.temperature ?? undefined,
      stop: body.stop ? [body.stop].flat() : undefined,
      signal: c.req.raw.signal,
    });
    return completion(c, { id, model: bot.modelName ?? id, stream: body.stream === true }, generated);
  });

  return app;
}

function jsonOf(request: Request): Promise<unknown> {
  return request.json().catch(() => undefined);
}

function namesConfig(json: unknown): boolean {
  return isRecord(json) && Boolean(json.guardrails ?? json.config_id ?? json.config_ids);
}

function readBody(json: unknown): Body {
  if (!isRecord(json)) throw invalidRequest("The body is not a JSON object.", "Send one with `messages`.");
  const { data, error } = requestSchema.safeParse(json);
  if (data) return { ...data, ...data.guardrails };
  const { path, message } = error.issues[0] as z.core.$ZodIssue;
  throw invalidRequest(`${z.core.toDotPath(path)}: ${message}.`, "Correct the request.");
}

function messagesOf({ context, messages }: Body): BotMessage[] {
  return [...(context ? [{ role: "context", content: context }] : []), ...messages] as BotMessage[];
}

/** Rails judge a reply whole, so a stream has it in one piece. */
function completion(
  c: Context,
  { id, model, stream }: { id: string; model: string; stream: boolean },
  { reply, status, rail, ticket, truncated }: Generated,
): Response {
  const message = { role: "assistant", content: reply };
  const finish_reason = truncated ? "length" : "stop";
  const common = {
    id: `chatcmpl-${randomUUID()}`,
    created: Math.floor(Date.now() / 1000),
    model,
    guardrails: { config_id: id, status, rail, ticket },
  };
  if (!stream) return c.json({ ...common, object: "chat.completion", choices: [{ index: 0, message, finish_reason }] });
  const chunks = [
    { delta: message, finish_reason: null },
    { delta: {}, finish_reason },
  ].map((choice) => JSON.stringify({ ...common, object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] }));
  const events = [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`);
  return c.body(events.join(""), 200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
}
