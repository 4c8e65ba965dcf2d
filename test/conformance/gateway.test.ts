import { gatewayClients } from "../support/wire-clients.js";
import type { DoorSetting } from "./door.js";
import { conformance } from "./suite.js";
import { wireDoors } from "./wire-door.js";

for (const door of wireDoors("the gateway", ({ guard, model }) => gatewayClients(guard, model))) conformance(door);

async function unnamed({ guard, model }: DoorSetting) {
  const clientsFor = await gatewayClients(guard, model);
  return () => clientsFor();
}

for (const door of wireDoors("the gateway, with no headers", unnamed, [false])) conformance(door);
