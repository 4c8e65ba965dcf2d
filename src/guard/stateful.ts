// Everything that is loaded with the store, so that `guard.check` never pays for it.
export { notAllowed } from "../actions/examine.js";
export { assess, observe } from "../actions/rehearsal.js";
export { erase, prune } from "../audit/retention.js";
export { readEvents } from "../audit/search.js";
export { verifyLog } from "../audit/verify.js";
export { readUsage } from "../budgets/pricing.js";
export { findTicket, findTickets, listTickets, withConversation } from "../review/queue.js";
export { Store } from "../store/store.js";
export { approve, ask, reject, reveal } from "./decisions.js";
export { Engine } from "./engine.js";
export { beginTurn, endTurn } from "./turn-accounts.js";
export { takeTurn } from "./turns.js";
