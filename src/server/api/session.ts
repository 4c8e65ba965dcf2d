import type { Context } from "hono";
import { deleteCookie, setCookie } from "hono/cookie";
import type { CookieOptions } from "hono/utils/cookie";
import { z } from "zod";
import { cookieName, PROOF_HEADER, signInOf } from "../access/doorkeeper.js";
import { PERMISSIONS, ROLES } from "../access/roles.js";
import { SIGN_IN_SECONDS, type SignIns } from "../access/sign-ins.js";
import type { ChatOptions } from "../chat.js";
import { Refusal } from "../refusal.js";
import { type Endpoint, endpoint } from "./endpoint.js";
import * as schemas from "./schemas.js";

const session = z.object({
  name: z.string(),
  role: z.enum(ROLES),
  can: z.array(z.string()).readonly(),
  chat: z.object({ title: z.string(), suggestions: z.array(z.string()).readonly() }).optional(),
});

/** What the desk knows of the person using it. */
export type DeskSession = z.infer<typeof session>;

/** Signing in to the desk, and out. */
export function sessionEndpoints(signIns: SignIns, basePath: string, chat: ChatOptions | undefined): Endpoint[] {
  const shared = { path: "/v1/session", needs: "read" } as const;
  const cookieOptions = (c: Context): CookieOptions => ({
    path: `${basePath}/v1`,
    httpOnly: true,
    sameSite: "Strict",
    secure: c.req.header("origin")?.startsWith("https:") ?? false,
  });
  return [
    endpoint({
      ...shared,
      id: "signIn",
      method: "post",
      summary: `Trade a key for a cookie, which works only with this answer's \`proof\` as \`${PROOF_HEADER}\`.`,
      reply: z.object({ proof: z.string() }),
      async handle({ identity, c }) {
        // Otherwise a stolen sign-in could renew itself for ever.
        if (signInOf(c)) throw new Refusal("FORBIDDEN", "A sign-in cannot make another. Send a key.");
        const { cookie, proof } = await signIns.open(identity);
        setCookie(c, cookieName(c), cookie, { ...cookieOptions(c), maxAge: SIGN_IN_SECONDS });
        return { proof };
      },
    }),
    endpoint({
      ...shared,
      id: "whoAmI",
      method: "get",
      summary: "Whose key this is, and what it may do.",
      reply: session,
      async handle({ identity: { name, role } }) {
        const can = PERMISSIONS[role];
        const pane = chat && { title: chat.title ?? "Chat", suggestions: chat.suggestions ?? [] };
        return { name, role, can, chat: can.includes("act") ? pane : undefined };
      },
    }),
    endpoint({
      ...shared,
      id: "signOut",
      method: "delete",
      summary: "End this sign-in.",
      reply: schemas.nothing,
      async handle({ identity, c }) {
        const signIn = signInOf(c);
        if (signIn) await signIns.end(signIn, identity);
        deleteCookie(c, cookieName(c), cookieOptions(c));
        return {};
      },
    }),
  ];
}
