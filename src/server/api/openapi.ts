import { createRequire } from "node:module";
import { z } from "zod";
import { rolesThatCan } from "../access/roles.js";
import type { Endpoint } from "./endpoint.js";
import { failure } from "./schemas.js";

type JsonSchema = z.core.JSONSchema.BaseSchema;
type Convert = (schema: z.ZodType) => JsonSchema;

/** The OpenAPI 3.1 document of `endpoints`. */
export function openApiDocument(endpoints: readonly Endpoint[], basePath: string): object {
  const schemas: Record<string, unknown> = {};
  const convert: Convert = (schema) => {
    const local = JSON.stringify(z.toJSONSchema(z.object({ it: schema }), { io: "input" }));
    const { properties, $defs } = JSON.parse(local.replaceAll('"#/$defs/', '"#/components/schemas/'));
    Object.assign(schemas, $defs);
    return properties.it;
  };
  const paths: Record<string, Record<string, object>> = {};
  for (const endpoint of endpoints) {
    const path = endpoint.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [endpoint.method]: operation(endpoint, convert) };
  }
  const { version, license } = createRequire(import.meta.url)("../../../package.json");
  return {
    openapi: "3.1.0",
    info: { title: "Banister", version, license: { name: license, identifier: license } },
    servers: [{ url: basePath || "/" }],
    security: [{ key: [] }],
    paths,
    components: { schemas, securitySchemes: { key: { type: "http", scheme: "bearer" } } },
  };
}

function operation(endpoint: Endpoint, convert: Convert): object {
  const { id, summary, needs, params, query, body, reply, statuses } = endpoint;
  const json = (schema: z.ZodType): object => ({ "application/json": { schema: convert(schema) } });
  const parameters = (place: string, schema: z.ZodType | undefined): object[] => {
    const { properties = {}, required = [] } = schema ? convert(schema) : {};
    return Object.entries(properties).map(([name, schema]) => ({
      name,
      in: place,
      required: required.includes(name),
      schema,
    }));
  };
  const content = Array.isArray(reply)
    ? Object.fromEntries(reply.map((type) => [type, { schema: { type: "string" } }]))
    : json(reply);
  const answers = Object.entries({ 200: "Done.", ...statuses });
  return {
    operationId: id,
    summary,
    description: `Roles: ${rolesThatCan(needs).join(", ")}.`,
    parameters: [...parameters("path", params), ...parameters("query", query)],
    ...(body && { requestBody: { required: true, content: json(body) } }),
    responses: {
      ...Object.fromEntries(answers.map(([status, description]) => [status, { description, content }])),
      default: { description: "Refused, or failed.", content: json(failure) },
    },
  };
}
