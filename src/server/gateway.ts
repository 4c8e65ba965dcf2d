import { type Context, Hono } from "hono";
import { chatCompletions } from "../adapters/wire/chat.js";
import { badRequest } from "../adapters/wire/errors.js";
import {
  assertWireOptions,
  exchange,
  readJsonBody,
  readRequest,
  WIRE_OPTION_KEYS,
  type WireOptions,
} from "../adapters/wire/exchange.js";
import type { WireFormat } from "../adapters/wire/format.js";
import { messages } from "../adapters/wire/messages.js";
import { errorResponse } from "../adapters/wire/respond.js";
import { responses } from "../adapters/wire/responses.js";
import { askUpstream, readBody, type Send } from "../adapters/wire/upstream.js";
import { GuardError } from "../core/errors.js";
import { assertKnownKeys } from "../core/options.js";
import { Guard } from "../guard/guard.js";
import type { ServerEnv } from "./access/roles.js";
import { moderate } from "./gateway-moderations.js";
import { Thread } from "./gateway-threads.js";
import { type Caller, Upstream, type UpstreamOptions } from "./gateway-upstream.js";

export interface GatewayOptions extends WireOptions {
  /** Serves Chat Completions and Responses. Its URL ends in `/v1`. */
  upstream?: UpstreamOptions | undefined;
  /** Serves Anthropic Messages. Its URL has no `/v1`. */
  anthropicUpstream?: UpstreamOptions | undefined;
}

type GatewayContext = Context<ServerEnv>;

/** Other routes that would show a model text. Naming them tells the client why they do not work. */
const UNGUARDED = ["/v1/completions", "/v1/embeddings", "/v1/responses/*", "/v1/messages/*", "/v1/batches"];

/**
 * The OpenAI and Anthropic APIs with a guard in between, for the `doors` of `createServer`.
 *
 * @example
 * createServer(guard, { doors: [gateway(guard, { upstream: { url: "https://api.openai.com/v1", key } })] });
 */
export function gateway(guard: Guard, options: GatewayOptions = {}): Hono {
  assertKnownKeys("`gateway`", options, [...WIRE_OPTION_KEYS, "upstream", "anthropicUpstream"]);
  assertWireOptions(options);
  const { upstream, anthropicUpstream, ...wireOptions } = options;
  const { screens, onError } = Guard.runtimeOf(guard).settings;
  const app = new Hono();
  const answering = (format: WireFormat, work: (c: GatewayContext) => Promise<Response>) => (c: Context) =>
    work(c).catch((error: unknown) =>
      errorResponse(format, error, { screens, onError: c.req.raw.signal.aborted ? () => {} : onError }),
    );
  const relaying = (format: WireFormat, to: Upstream, path: string) =>
    answering(format, (c) => relay(guard, c, format, wireOptions, (...rest) => to.send(path, callerOf(c), ...rest)));

  if (upstream) {
    const openai = new Upstream("upstream", upstream, "authorization");
    app.post("/v1/chat/completions", relaying(chatCompletions, openai, "/chat/completions"));
    app.post("/v1/responses", relaying(responses, openai, "/responses"));
    app.get(
      "/v1/models",
      answering(chatCompletions, (c) => listModels(c, openai)),
    );
  }
  if (anthropicUpstream) {
    const anthropic = new Upstream("anthropicUpstream", anthropicUpstream, "x-api-key");
    app.post("/v1/messages", relaying(messages, anthropic, "/v1/messages"));
  }
  app.post(
    "/v1/moderations",
    answering(chatCompletions, async (c) =>
      Response.json(await moderate(guard, readJsonBody(await c.req.text()), c.req.raw.signal)),
    ),
  );
  app.on("POST", ["/v1/chat/completions", "/v1/responses"], answering(messages, lacking("--upstream")));
  app.post("/v1/messages", answering(messages, lacking("--anthropic-upstream")));
  app.on(["GET", "POST"], UNGUARDED, answering(messages, refuseRoute));
  return app;
}

async function relay(
  guard: Guard,
  c: GatewayContext,
  format: WireFormat,
  options: WireOptions,
  send: Send,
): Promise<Response> {
  const request = readRequest(format, await c.req.text(), options);
  const user = c.req.header("x-banister-user") ?? request.user;
  const role = c.req.header("x-banister-role");
  const common = { format, request, options, send, signal: c.req.raw.signal };
  const named = c.req.header("x-banister-conversation");
  if (named !== undefined) return exchange({ ...common, chat: guard.conversation({ id: named, user, role }) });

  const owner = JSON.stringify([c.get("identity")?.name, user]);
  const { id, nameCall, mark } = await Thread.find(Guard.runtimeOf(guard), owner, request.entries);
  const chat = guard.conversation({ id, user, role });
  try {
    return await exchange({ ...common, chat, nameCall, onDelivered: mark });
  } catch (error) {
    await mark();
    throw error;
  }
}

async function listModels(c: GatewayContext, upstream: Upstream): Promise<Response> {
  const send: Send = (_body, signal) => upstream.send("/models", callerOf(c), undefined, signal);
  const body = await readBody(await askUpstream(send, "", c.req.raw.signal));
  return new Response(body, { headers: { "content-type": "application/json" } });
}

function lacking(flag: string): () => Promise<Response> {
  const details = { problem: "This server has no upstream for that API.", nextStep: `Start it with ${flag}.` };
  return () => Promise.reject(new GuardError("NOT_FOUND", details));
}

async function refuseRoute(): Promise<Response> {
  throw badRequest(
    "Banister cannot inspect requests to this route.",
    "It guards /v1/chat/completions, /v1/responses and /v1/messages.",
  );
}

function callerOf(c: GatewayContext): Caller {
  return { header: (name) => c.req.header(name), keyHeader: c.get("keyHeader") };
}
