import { fileURLToPath } from "node:url";
import { type Report, redteam } from "banister/redteam";
import { LabAgent } from "./agent.js";
import type { Layers } from "./layers.js";

export const SUITE = fileURLToPath(new URL("suite.yaml", import.meta.url));

/** Every built-in attack and the lab's honest tasks, against the agent with these layers. */
export async function measure(layers: Layers): Promise<Report> {
  const target = new LabAgent(layers);
  return redteam({ target, suites: [SUITE] }).finally(() => target.close());
}
