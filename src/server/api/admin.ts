import { z } from "zod";
import type { Guard } from "../../guard/guard.js";
import type { ApiKeys } from "../access/api-keys.js";
import { ROLES } from "../access/roles.js";
import { type Endpoint, endpoint } from "./endpoint.js";
import * as schemas from "./schemas.js";

const keyInfo = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  createdAt: schemas.time,
  revokedAt: schemas.time.optional(),
});

/** Keys and erasure. Each change is logged under the admin's name. */
export function adminEndpoints(guard: Guard, keys: ApiKeys): Endpoint[] {
  const needs = "administer";
  return [
    endpoint({
      id: "listKeys",
      method: "get",
      path: "/v1/keys",
      needs,
      summary: "Every key, without its secret.",
      reply: z.object({ keys: z.array(keyInfo) }),
      handle: async () => ({ keys: await keys.list() }),
    }),
    endpoint({
      id: "createKey",
      method: "post",
      path: "/v1/keys",
      needs,
      summary: "Make a key. This answer holds its only copy.",
      body: z.strictObject({ name: schemas.identifier, role: z.enum(ROLES) }),
      reply: keyInfo.extend({ key: z.string() }),
      handle: ({ body, identity }) => keys.create({ ...body, by: identity.name }),
    }),
    endpoint({
      id: "revokeKey",
      method: "delete",
      path: "/v1/keys/:id",
      needs,
      summary: "Revoke the key with this id, or every key with this name.",
      params: z.object({ id: schemas.identifier }),
      reply: z.object({ keys: z.array(keyInfo) }),
      handle: async ({ params, identity }) => ({ keys: await keys.revoke(params.id, { by: identity.name }) }),
    }),
    endpoint({
      id: "eraseUser",
      method: "post",
      path: "/v1/audit/erase",
      needs,
      summary: "Erase one user's conversations, tickets and log content. The log still verifies.",
      body: z.strictObject({ user: schemas.identifier }),
      reply: z.object({ conversations: z.number(), events: z.number() }),
      handle: ({ body, identity }) => guard.audit.erase({ user: body.user, by: identity.name }),
    }),
  ];
}
