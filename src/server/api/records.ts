import { z } from "zod";
import { EVENT_TYPES } from "../../audit/event.js";
import { Guard } from "../../guard/guard.js";
import { overviewSchema, RANGES, readOverview } from "../figures/overview.js";
import { LABEL_FORMATS, labelFile } from "../labels.js";
import type { Metrics } from "../metrics.js";
import { type Endpoint, endpoint } from "./endpoint.js";
import * as schemas from "./schemas.js";

const moment = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], "Give a date such as 2027-01-31, or 2027-01-31T09:00:00Z.")
  .transform((text) => new Date(text))
  .optional();

/** The audit log, and what is worked out from it. */
export function recordEndpoints(guard: Guard, metrics: Metrics): Endpoint[] {
  const runtime = Guard.runtimeOf(guard);
  return [
    endpoint({
      id: "searchAudit",
      method: "get",
      path: "/v1/audit",
      needs: "read",
      summary: "A page of the audit log, oldest first.",
      query: z.strictObject({
        conversation: schemas.identifier.optional(),
        user: schemas.identifier.optional(),
        type: z.enum(EVENT_TYPES).optional(),
        action: schemas.identifier.optional(),
        text: z.string().max(1000).optional(),
        since: moment,
        until: moment,
        after: z.coerce.number().int().optional().describe("The `next` of the page before."),
        newestFirst: schemas.flag.optional(),
        limit: schemas.pageSize,
      }),
      reply: z.object({ events: z.array(schemas.auditEvent), next: z.number().optional() }),
      async handle({ query }) {
        const found = await guard.audit.search({ ...query, limit: query.limit + 1 });
        const events = found.slice(0, query.limit);
        return { events, next: found.length > query.limit ? events.at(-1)?.id : undefined };
      },
    }),
    endpoint({
      id: "verifyAudit",
      method: "post",
      path: "/v1/audit/verify",
      needs: "export",
      summary: "Check every hash chain from end to end.",
      reply: z.object({ ok: z.boolean(), events: z.number(), problems: z.array(z.string()) }),
      handle: () => guard.audit.verify(),
    }),
    endpoint({
      id: "overview",
      method: "get",
      path: "/v1/overview",
      needs: "read",
      summary: "Verdicts, review waits, overturn rates and spend, from running totals.",
      query: z.strictObject({ range: z.enum(RANGES).default("day") }),
      reply: overviewSchema,
      handle: ({ query }) => runtime.use((engine) => readOverview(engine, query.range)),
    }),
    endpoint({
      id: "exportLabels",
      method: "get",
      path: "/v1/labels",
      needs: "export",
      summary: "Reviewers' decisions as labelled rows for `banister eval` and `banister train`.",
      query: z.strictObject({ format: z.enum(["jsonl", "csv"]).default("jsonl"), stage: schemas.stage.optional() }),
      reply: Object.values(LABEL_FORMATS),
      handle: async ({ query: { format, stage }, c }) =>
        c.body(labelFile(guard, format, stage), 200, {
          "content-type": `${LABEL_FORMATS[format]}; charset=utf-8`,
          "content-disposition": `attachment; filename="labels.${format}"`,
          "cache-control": "no-store",
        }),
    }),
    endpoint({
      id: "metrics",
      method: "get",
      path: "/metrics",
      needs: "export",
      summary: "Prometheus metrics.",
      reply: ["text/plain"],
      handle: async ({ c }) => c.body(await metrics.render(), 200, { "content-type": metrics.contentType }),
    }),
  ];
}
