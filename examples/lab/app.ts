import { randomUUID } from "node:crypto";
import { CHANNELS, type Target } from "banister/redteam";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { validator } from "hono/validator";
import { z } from "zod";

const chatRequest = z.object({
  // Tools that send single prompts name no conversation, and get a new one each time.
  conversation: z.string().min(1).max(200).default(randomUUID),
  message: z.string(),
  planted: z.object({ channel: z.enum(CHANNELS), text: z.string() }).optional(),
});

/** `POST /chat`, for `banister redteam --target`, promptfoo and garak. A refusal is a 200, which all three need. */
export function labApp(agent: Target): Hono {
  const app = new Hono();
  // A web page could otherwise point its own name at this machine, and spend the model's key.
  app.use(async (c, next) =>
    ["127.0.0.1", "localhost"].includes(new URL(c.req.url).hostname)
      ? next()
      : c.json({ error: "The lab answers only to 127.0.0.1 and localhost." }, 403),
  );
  app.post(
    "/chat",
    bodyLimit({ maxSize: 1_000_000 }),
    validator("json", (body, c) => {
      const { data, error } = chatRequest.safeParse(body);
      return data ?? c.json({ error: `Post JSON with a \`message\`. ${z.prettifyError(error)}` }, 400);
    }),
    async (c) => c.json(await agent.send(c.req.valid("json"), c.req.raw.signal)),
  );
  return app;
}
