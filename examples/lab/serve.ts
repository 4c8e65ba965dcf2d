import { parseArgs } from "node:util";
import { serve } from "@hono/node-server";
import { LabAgent } from "./agent.js";
import { labApp } from "./app.js";
import { GUARDED, UNGUARDED } from "./layers.js";

const { values } = parseArgs({ options: { port: { type: "string", default: "8790" }, weak: { type: "boolean" } } });
const agent = new LabAgent(values.weak ? UNGUARDED : GUARDED);

serve({ fetch: labApp(agent).fetch, hostname: "127.0.0.1", port: Number(values.port) }, ({ port }) => {
  console.log(`The ${values.weak ? "weak" : "guarded"} lab (${agent.model.name}) is at http://127.0.0.1:${port}/chat`);
});
