import { type Check, type GuardOptions, pii } from "banister";
import { createServer, type Role, type ServerOptions } from "banister/server";
import { onTestFinished } from "vitest";
import { shop, testGuard } from "./shop.js";

/** Sends the word "rude" to review, so that tests need no classifier. */
export const rudeness: Check = {
  name: "rudeness",
  run: ({ text }) =>
    Array.from(text.matchAll(/rude/g), ({ index }) => ({
      hazard: "harassment",
      action: "review",
      reason: "This may be an insult.",
      score: 0.71,
      start: index,
      end: index + 4,
    })),
};

/** A server for a refund shop, called without a socket. Refunds above 100 are held. */
export function testServer(guardOptions: GuardOptions = {}, options: ServerOptions = {}) {
  const { payments, orders, options: shopOptions } = shop({ A1: 450, A2: 450, A3: 450 }, 100);
  const guard = testGuard({ input: [pii(), rudeness], document: [], output: [], ...shopOptions, ...guardOptions });
  const server = createServer(guard, options);
  onTestFinished(() => server.close());

  const client = (key: string | undefined) => {
    const send = async (method: string, path: string, body?: unknown, headers: Record<string, string> = {}) => {
      const response = await server.fetch(
        new Request(`http://localhost${options.basePath ?? ""}${path}`, {
          method,
          headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
          body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
        }),
      );
      const text = await response.text();
      const isJson = response.headers.get("content-type")?.startsWith("application/json");
      return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
    };
    return {
      key,
      send,
      get: (path: string, headers?: Record<string, string>) => send("GET", path, undefined, headers),
      post: (path: string, body?: unknown, headers?: Record<string, string>) => send("POST", path, body, headers),
    };
  };
  const keyFor = async (role: Role, name: string = role) =>
    client((await server.keys.create({ name, role, by: "test" })).key);

  /** Opens a ticket for a refund, and gives its id. */
  const holdRefund = async (conversation = "c1", args = { orderId: "A1", amount: 200 }, text = "Refund, please") => {
    const chat = guard.conversation({ id: conversation, user: `user-${conversation}` });
    await chat.input(text);
    return (await chat.call("issue_refund", args)).ticket as string;
  };
  const holdText = async (conversation: string, text = "You are rude") =>
    (await guard.conversation({ id: conversation }).input(text)).ticket as string;

  return { guard, server, payments, orders, client, keyFor, holdRefund, holdText, admin: client(server.token) };
}

/** The shop's refund tool without its `run`, as when the caller is in another language. */
export function outsideTools() {
  const { issue_refund } = shop({ A1: 450, A2: 450 }, 100).options.tools;
  return { issue_refund: { ...issue_refund, run: undefined } };
}
