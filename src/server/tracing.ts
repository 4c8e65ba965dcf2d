import { context, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import type { Context, MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import type { Finding } from "../core/verdict.js";

// Spans carry routes, statuses and the names of checks: never text, arguments, ids of users, or error messages.

const tracer = trace.getTracer("banister");

const HEADERS = { get: (c: Context, name: string) => c.req.header(name), keys: () => [] };

/** Gives each request a span under its caller's, and tells `onEnd` of it. Without an SDK the span costs nothing. */
export function observeRequests(
  onEnd: (method: string, route: string, status: number, seconds: number) => void,
): MiddlewareHandler {
  return (c, next) => {
    const startedAt = performance.now();
    const { method } = c.req;
    const parent = propagation.extract(context.active(), c, HEADERS);
    return tracer.startActiveSpan(method, { kind: SpanKind.SERVER }, parent, async (span) => {
      await next();
      // The pattern, not the path, which holds ids.
      const route = routePath(c);
      const { status } = c.res;
      if (span.isRecording()) {
        span.updateName(`${method} ${route}`);
        span.setAttributes({ "http.request.method": method, "http.route": route, "http.response.status_code": status });
        if (status >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
      }
      span.end();
      onEnd(method, route, status, (performance.now() - startedAt) / 1000);
    });
  };
}

/** Notes a verdict or an outcome on the request's span, and gives it back. */
export function noted<T extends { action?: string; status?: string; ticket?: string; findings?: Finding[] }>(
  result: T,
): T {
  trace.getActiveSpan()?.setAttributes({
    "banister.action": result.action ?? result.status,
    "banister.ticket": result.ticket,
    "banister.checks": result.findings && [...new Set(result.findings.map(({ check }) => check))],
  });
  return result;
}
