import type { Session } from "../../audit/session.js";

/** What the store keeps about one server. It lives outside any conversation, so that retention does not remove it. */
export class ServerNotes {
  readonly #session: Session;
  readonly #server: string;

  constructor(session: Session, server: string) {
    this.#session = session;
    this.#server = server;
  }

  async get<T>(topic: string): Promise<T | undefined> {
    const { db, keys } = this.#session;
    const name = this.#nameOf(topic);
    const row = await db.selectFrom("banister_meta").select("value").where("name", "=", name).executeTakeFirst();
    return row && keys.open<T>(Buffer.from(row.value, "base64"), name);
  }

  async set(topic: string, given: unknown): Promise<void> {
    const { db, keys } = this.#session;
    const name = this.#nameOf(topic);
    const value = keys.seal(given, name).toString("base64");
    await db
      .insertInto("banister_meta")
      .values({ name, value })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
      .execute();
  }

  #nameOf(topic: string): string {
    return `mcp ${this.#session.keys.sign("mcp", this.#server, topic)}`;
  }
}
