import { gatewayClients } from "../support/wire-clients.js";
import { conformance } from "./suite.js";
import { wireDoors } from "./wire-door.js";

for (const door of wireDoors("the gateway", ({ guard, model }) => gatewayClients(guard, model))) conformance(door);
