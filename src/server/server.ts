import { invalidOption } from "../core/errors.js";
import { assertKnownKeys } from "../core/options.js";
import { Guard } from "../guard/guard.js";
import { registerConsumer } from "../review/outbox.js";
import { ApiKeys } from "./access/api-keys.js";
import { createApp } from "./app.js";
import { type ChatLine, ChatPane } from "./chat.js";
import { Chore } from "./chore.js";
import { Figures } from "./figures/figures.js";
import { SPAN_MS } from "./figures/rollups.js";
import { type FetchHandler, Listener } from "./listener.js";
import { resolveServerOptions, type ServerOptions, type ServerSettings } from "./options.js";
import { webhookHandler } from "./webhooks.js";

export interface ListenOptions {
  /** Default 8484. 0 takes any free port. */
  port?: number;
  /** Default 127.0.0.1, which only this machine can reach. */
  host?: string;
}

export interface Listening {
  /** Without a final slash. */
  url: string;
  /** Opens the desk as the token's holder. It holds the token, so keep it private. */
  signInUrl: string;
}

const DEFAULT_PORT = 8484;

/** The desk and the JSON API of one guard. It keeps no state of its own, so any number may share a store. */
export class BanisterServer {
  /** The admin token, unless it was switched off. */
  readonly token: string | undefined;
  readonly keys: ApiKeys;
  /** Serves one request. Mount it under `basePath` in any framework that speaks the Fetch API. */
  readonly fetch: (request: Request) => Promise<Response>;
  readonly #guard: Guard;
  readonly #settings: ServerSettings;
  readonly #figures: Figures;
  readonly #pane: ChatPane | undefined;
  readonly #retention: Chore | undefined;
  readonly #serve: FetchHandler;
  readonly #webhooks: { name: string; unsubscribe(): void }[];
  readonly #closing = new AbortController();
  #listener: Listener | undefined;
  #deskUrl: string | undefined;

  constructor(guard: Guard, options: ServerOptions) {
    const settings = resolveServerOptions(options);
    const { token, chat, retentionDays, publicUrl, webhooks } = settings;
    const handlers = webhooks.map((webhook) => webhookHandler(webhook, () => this.#deskUrl));
    const runtime = Guard.runtimeOf(guard);
    const closing = this.#closing.signal;
    this.token = token;
    this.keys = new ApiKeys(guard);
    this.#guard = guard;
    this.#settings = settings;
    this.#deskUrl = publicUrl;
    // Named by position, so that a webhook whose address changes keeps its undelivered events.
    this.#webhooks = handlers.map((handler, index) => {
      const name = `webhook ${index + 1}`;
      return { name, unsubscribe: guard.reviews.subscribe(handler, name) };
    });
    this.#pane = chat && new ChatPane(chat);
    this.#figures = new Figures(runtime, closing);
    if (retentionDays !== undefined) {
      this.#retention = new Chore(() => this.#prune(retentionDays), SPAN_MS.hour, runtime.settings.onError);
      this.#retention.run();
    }
    const app = createApp(guard, settings, { keys: this.keys, figures: this.#figures, pane: this.#pane, closing });
    this.fetch = async (request) => app.fetch(request);
    this.#serve = app.fetch;
  }

  /** Opens the store, so that a wrong key or a missing database shows now, and then takes connections. */
  async listen(options: ListenOptions = {}): Promise<Listening> {
    assertKnownKeys("`listen`", options, ["port", "host"]);
    const { port = DEFAULT_PORT, host = "127.0.0.1" } = options;
    // Node would take an empty host to mean every interface.
    if (!host) throw invalidOption("The host to listen on is empty.", "Give an address, or leave it out.");
    await Guard.runtimeOf(this.#guard).use(async ({ store }) => {
      for (const { name } of this.#webhooks) await registerConsumer(store, name);
    });
    // Made only now: it replaces the global Request and Response, which an app that only mounts us may not want.
    this.#listener ??= new Listener(this.#serve);
    const url = (await this.#listener.open(port, host)) + this.#settings.basePath;
    this.#deskUrl ??= `${url}/`;
    this.#figures.refresh();
    return { url, signInUrl: `${url}/${this.token ? `#key=${encodeURIComponent(this.token)}` : ""}` };
  }

  /** Brings the overview's totals up to date, as happens every two seconds anyway. */
  refresh(): Promise<void> {
    return this.#figures.refresh();
  }

  /** Shows a later message, such as a reviewer's, in the chat pane. */
  tell(conversation: string, line: string | ChatLine): void {
    this.#pane?.tell(conversation, typeof line === "string" ? { text: line } : line);
  }

  /** Lets running requests finish, and stops its background work. Close the guard afterwards. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#listener?.close();
    await Promise.all([this.#figures.stop(), this.#retention?.stop()]);
    for (const { unsubscribe } of this.#webhooks.splice(0)) unsubscribe();
  }

  async #prune(days: number): Promise<void> {
    // Entries are counted before they go.
    await this.#figures.refresh();
    if (this.#closing.signal.aborted) return;
    await this.#guard.audit.prune({ before: new Date(Math.max(0, Date.now() - days * SPAN_MS.day)) });
  }
}

/**
 * Makes the review desk and the JSON API for a guard.
 *
 * @example
 * const server = createServer(guard);
 * console.log((await server.listen()).signInUrl);
 */
export function createServer(guard: Guard, options: ServerOptions = {}): BanisterServer {
  return new BanisterServer(guard, options);
}
