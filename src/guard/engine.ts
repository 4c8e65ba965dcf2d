import type { GateParts } from "../actions/parts.js";
import { provenanceCache } from "../actions/provenance-cache.js";
import { Sessions } from "../audit/sessions.js";
import { Forecast } from "../budgets/forecast.js";
import { Ledger } from "../budgets/ledger.js";
import { Handovers } from "../review/handovers.js";
import type { TicketHandler } from "../review/outbox.js";
import { Tickets } from "../review/tickets.js";
import { Locks } from "../store/locks.js";
import type { Store } from "../store/store.js";
import { callScreening } from "./call-screening.js";
import { Calls } from "./calls.js";
import { Maskers } from "./maskers.js";
import type { Settings } from "./options.js";
import { restoreReply } from "./restore-reply.js";
import { Texts } from "./texts.js";
import { Worker } from "./worker.js";

/** Everything that needs the store, wired together. */
export class Engine {
  readonly store: Store;
  readonly settings: Settings;
  readonly maskers: Maskers;
  readonly forecast: Forecast;
  readonly parts: GateParts;
  readonly texts: Texts;
  readonly calls: Calls;
  readonly worker: Worker;

  constructor(
    store: Store,
    settings: Settings,
    handlers: ReadonlyMap<string, TicketHandler>,
    unrecordedInputs: Set<string>,
    onTicketChange: () => void,
  ) {
    this.store = store;
    this.settings = settings;
    this.maskers = new Maskers(settings.screens);
    this.forecast = new Forecast(settings.prices);
    const sessions = new Sessions(store, {
      finders: {
        log: this.maskers.findAnywhere,
        model: this.maskers.masksAnything ? this.maskers.findAnywhere : () => [],
      },
      observe: settings.observe,
      onCommit: ({ published }) => published && onTicketChange(),
    });
    const ledger = new Ledger(settings.limits);
    const tickets = new Tickets(settings.replies, settings.reviewTimeoutMs, (text, vault) =>
      restoreReply(text, vault, settings.reveal),
    );
    const shared = {
      sessions,
      ledger,
      tickets,
      handovers: new Handovers(ledger, tickets),
      provenanceOf: provenanceCache(settings.trustedDestinations),
    };
    this.texts = new Texts(shared, settings, this.maskers);
    this.parts = {
      ...shared,
      tools: settings.tools,
      locks: new Locks(store),
      screening: callScreening(this.texts, sessions, settings, this.maskers),
    };
    this.calls = new Calls(this, unrecordedInputs);
    this.worker = new Worker(this.parts, handlers, settings.onError);
  }
}
