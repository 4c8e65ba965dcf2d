import type { NewStore } from "../support/stores.js";
import { approvalContract } from "./approvals.js";
import { atMostOnceContract } from "./at-most-once.js";
import { budgetContract } from "./budgets.js";
import { gateContract } from "./gate.js";
import { processContract } from "./processes.js";
import { recordContract } from "./records.js";

/** The guarantees, which must hold alike on every store. */
export function storeContract(newStore: NewStore) {
  for (const contract of [
    gateContract,
    atMostOnceContract,
    approvalContract,
    budgetContract,
    recordContract,
    processContract,
  ])
    contract(newStore);
}
