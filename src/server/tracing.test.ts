import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { expect, test } from "vitest";
import { testServer } from "../../test/support/server.js";

test("a request makes a span with its route and verdict, and neither spans nor metrics hold text or ids", async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  const { admin } = testServer();
  await admin.post("/v1/conversations/wa-5550101/input", { user: "meera", text: "rude meera.k@example.com" });
  await admin.get("/v1/meera");

  const spans = exporter.getFinishedSpans().map(({ name, attributes, events }) => ({ name, attributes, events }));
  expect(spans[0]).toMatchObject({
    name: "POST /v1/conversations/:id/input",
    attributes: {
      "http.response.status_code": 200,
      "banister.action": "review",
      "banister.checks": expect.arrayContaining(["pii", "rudeness"]),
    },
  });
  const { text: metrics } = await admin.get("/metrics");
  expect(metrics).toContain('_count{method="POST",route="/v1/conversations/:id/input",status="200"} 1');
  expect(JSON.stringify(spans) + metrics).not.toMatch(/meera|5550101/);
});
