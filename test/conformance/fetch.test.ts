import { fetchClients } from "../support/wire-clients.js";
import { conformance } from "./suite.js";
import { wireDoors } from "./wire-door.js";

for (const door of wireDoors("guardFetch", async ({ guard, model }) => fetchClients(guard, model))) conformance(door);
