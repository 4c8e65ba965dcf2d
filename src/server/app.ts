import { type Context, Hono } from "hono";
import { matchedRoutes } from "hono/route";
import { Guard } from "../guard/guard.js";
import type { ApiKeys } from "./access/api-keys.js";
import { Doorkeeper } from "./access/doorkeeper.js";
import type { ServerEnv } from "./access/roles.js";
import { SignIns } from "./access/sign-ins.js";
import { adminEndpoints } from "./api/admin.js";
import { approvedCallEndpoints } from "./api/approved-calls.js";
import { callEndpoints } from "./api/calls.js";
import { conversationEndpoints } from "./api/conversations.js";
import { eventEndpoints } from "./api/events.js";
import { openApiDocument } from "./api/openapi.js";
import { recordEndpoints } from "./api/records.js";
import { reviewEndpoints } from "./api/reviews.js";
import { sessionEndpoints } from "./api/session.js";
import type { ChatPane } from "./chat.js";
import { deskAsset, deskPage } from "./desk-files.js";
import type { Figures } from "./figures/figures.js";
import { Metrics } from "./metrics.js";
import type { ServerSettings } from "./options.js";
import { errorResponse, Refusal } from "./refusal.js";
import { observeRequests } from "./tracing.js";

interface AppParts {
  keys: ApiKeys;
  figures: Figures;
  pane: ChatPane | undefined;
  /** Aborts when the server starts to shut down. */
  closing: AbortSignal;
}

/** Every route. Only health, the desk's files and the OpenAPI document are served without a key. */
export function createApp(guard: Guard, settings: ServerSettings, parts: AppParts): Hono<ServerEnv> {
  const { basePath, token, hosts, limits, doors, chat } = settings;
  const { keys, figures, pane, closing } = parts;
  const runtime = Guard.runtimeOf(guard);
  const signIns = new SignIns(runtime, token);
  const doorkeeper = new Doorkeeper({ token, keys, signIns, hosts, limits });
  const metrics = new Metrics(runtime, figures);
  const endpoints = [
    ...conversationEndpoints(guard),
    ...callEndpoints(guard, closing),
    ...approvedCallEndpoints(guard, closing),
    ...eventEndpoints(guard, closing),
    ...reviewEndpoints(guard, figures),
    ...recordEndpoints(guard, metrics),
    ...adminEndpoints(guard, keys),
    ...sessionEndpoints(signIns, basePath, chat),
    ...(pane?.endpoints() ?? []),
  ];

  const app = new Hono<ServerEnv>();
  const noRoute = (): Refusal =>
    new Refusal("NOT_FOUND", `There is no such route. They are listed at ${basePath}/openapi.json.`);
  app.onError((error, c) => errorResponse(isStray(error, c) ? noRoute() : error, c, runtime.settings.onError));
  app.notFound(() => {
    throw noRoute();
  });
  app.use(observeRequests((...request) => metrics.countRequest(...request)));

  app.get(`${basePath}/health`, async (c) => {
    const ping = runtime.use(({ store }) =>
      store.run("read", (db) => db.selectFrom("banister_meta").select("name").limit(1).execute()),
    );
    const healthy = (await ping.catch(() => undefined)) && !closing.aborted;
    return healthy ? c.json({ status: "ok" }) : c.json({ status: "unavailable" }, 503);
  });
  let document: object | undefined;
  app.get(`${basePath}/openapi.json`, (c) => {
    document ??= openApiDocument(endpoints, basePath);
    return c.json(document);
  });
  for (const path of basePath ? [basePath, `${basePath}/`] : ["/"]) app.get(path, deskPage);
  app.get(`${basePath}/assets/:name`, deskAsset);

  for (const { method, path, needs, serve } of endpoints)
    app.on(method, basePath + path, doorkeeper.require(needs), serve);
  app.use(`${basePath}/*`, doorkeeper.require("act"));
  for (const door of doors) app.route(basePath || "/", door as Hono);
  return app;
}

/** A mistyped path is taken for a door's, and so is refused to a key that may not act. */
function isStray(error: unknown, c: Context): boolean {
  return (
    error instanceof Refusal && error.code === "FORBIDDEN" && matchedRoutes(c).every(({ method }) => method === "ALL")
  );
}
