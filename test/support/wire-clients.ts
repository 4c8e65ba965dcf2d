import Anthropic from "@anthropic-ai/sdk";
import { guardFetch } from "banister/fetch";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import type { WireOptions } from "../../src/adapters/wire/exchange.js";
import type { Guard } from "../../src/guard/guard.js";
import { gateway } from "../../src/server/gateway.js";
import { createServer } from "../../src/server/server.js";
import type { ModelServer } from "./model-server.js";

export const BANISTER_KEY = "banister-key-for-tests-only";
export const PROVIDER_KEY = "provider-key";

export interface Clients {
  openai: OpenAI;
  anthropic: Anthropic;
}

export interface Identity {
  id?: string;
  user?: string;
}

type Upstream = Pick<ModelServer, "url" | "openaiURL">;

/** The official clients, guarded by `guardFetch`. */
export function fetchClients(guard: Guard, model: Upstream, options?: WireOptions) {
  return ({ id = "c-1", user }: Identity = {}): Clients => {
    const common = {
      apiKey: PROVIDER_KEY,
      maxRetries: 0,
      fetch: guardFetch(guard.conversation({ id, user }), options),
    };
    return {
      openai: new OpenAI({ ...common, baseURL: model.openaiURL }),
      anthropic: new Anthropic({ ...common, baseURL: model.url }),
    };
  };
}

/** A gateway on a loopback port, closed after the test. Gives its URL. */
export async function startGateway(guard: Guard, model: Upstream, options?: WireOptions, key = PROVIDER_KEY) {
  const upstreams = { upstream: { url: model.openaiURL, key }, anthropicUpstream: { url: model.url, key } };
  const server = createServer(guard, { token: BANISTER_KEY, doors: [gateway(guard, { ...upstreams, ...options })] });
  onTestFinished(() => server.close());
  return (await server.listen({ port: 0 })).url;
}

/** The official clients, with nothing changed but their base URL and key. */
export async function gatewayClients(guard: Guard, model: Upstream, options?: WireOptions) {
  const url = await startGateway(guard, model, options);
  return ({ id, user }: Identity = {}): Clients => {
    const defaultHeaders = { "x-banister-conversation": id, "x-banister-user": user };
    const common = { apiKey: BANISTER_KEY, maxRetries: 0, defaultHeaders };
    return {
      openai: new OpenAI({ ...common, baseURL: `${url}/v1` }),
      anthropic: new Anthropic({ ...common, baseURL: url }),
    };
  };
}
