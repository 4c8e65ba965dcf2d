import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { invalidOption, messageOf } from "../core/errors.js";

/** Under the 30 seconds that Kubernetes allows before it kills. */
const GRACE_MS = 25_000;
/** Longer than the idle time of common load balancers, which would otherwise reuse a socket as it closes. */
const KEEP_ALIVE_MS = 65_000;
const SWEEP_MS = 25;

export type FetchHandler = (request: Request, bindings: object) => Response | Promise<Response>;

/** A socket that serves one fetch handler. */
export class Listener {
  readonly #http: Server;
  readonly #sockets = new Set<Socket>();

  constructor(fetch: FetchHandler) {
    this.#http = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, getRequestListener(fetch));
    this.#http.on("connection", (socket) =>
      this.#sockets.add(socket.once("close", () => this.#sockets.delete(socket))),
    );
  }

  /** Gives the origin at which this machine reaches it. */
  async open(port: number, host: string): Promise<string> {
    try {
      await once(this.#http.listen(port, host), "listening");
    } catch (error) {
      throw invalidOption(
        `Cannot listen on ${host}, port ${port}: ${messageOf(error)}.`,
        "Choose another port or host.",
      );
    }
    const bound = this.#http.address() as AddressInfo;
    const address = ["0.0.0.0", "::"].includes(bound.address) ? "127.0.0.1" : bound.address;
    return `http://${address.includes(":") ? `[${address}]` : address}:${bound.port}`;
  }

  /** Takes no new connections, and lets running requests finish. */
  async close(): Promise<void> {
    if (!this.#http.listening) return;
    const closed = once(this.#http.close(), "close");
    // Node does not count a connection that has sent nothing as idle.
    for (const socket of this.#sockets) if (socket.bytesRead === 0) socket.destroy();
    // A connection that was busy a moment ago would otherwise be kept alive.
    const sweep = setInterval(() => this.#http.closeIdleConnections(), SWEEP_MS);
    const giveUp = setTimeout(() => this.#http.closeAllConnections(), GRACE_MS);
    await closed;
    clearInterval(sweep);
    clearTimeout(giveUp);
  }
}
