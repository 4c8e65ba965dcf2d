import { randomBytes } from "node:crypto";
import type { Runtime } from "../../guard/runtime.js";
import type { Keys } from "../../store/keys.js";
import { findWorkingKey, OWNER } from "./api-keys.js";
import type { Identity } from "./roles.js";

/**
 * A browser's credential, in two halves. Scripts cannot read the `cookie`. Only the desk's own origin can read the
 * `proof`, so neither another site nor another port of this host, which is sent the cookie too, can act with it.
 */
export interface SignIn {
  cookie: string;
  proof: string;
}

export const SIGN_IN_SECONDS = 12 * 3600;
export const OWNER_IDENTITY: Identity = { keyId: OWNER, name: OWNER, role: "admin" };

/** The desk's sign-ins. They are in the store, so any process honours them and signing out ends them everywhere. */
export class SignIns {
  readonly #runtime: Runtime;
  readonly #token: string | undefined;

  constructor(runtime: Runtime, token: string | undefined) {
    this.#runtime = runtime;
    this.#token = token;
  }

  open(identity: Identity): Promise<SignIn> {
    const random = (): string => randomBytes(24).toString("base64url");
    const signIn = { cookie: `${identity.keyId}.${random()}`, proof: random() };
    return this.#runtime.use(({ store }) =>
      store.run("write", async (db) => {
        const now = Date.now();
        const hash = this.#hash(store.keys, signIn, identity);
        await db.deleteFrom("banister_sign_ins").where("expires_at", "<=", now).execute();
        await db
          .insertInto("banister_sign_ins")
          .values({ hash, expires_at: now + SIGN_IN_SECONDS * 1000 })
          .execute();
        return signIn;
      }),
    );
  }

  async identify(signIn: SignIn): Promise<Identity | undefined> {
    const keyId = /^(\w+)\./.exec(signIn.cookie)?.[1];
    if (keyId === undefined) return undefined;
    return this.#runtime.use(({ store }) =>
      store.run("read", async (db) => {
        const holder = keyId === OWNER ? OWNER_IDENTITY : await findWorkingKey(db, keyId);
        if (!holder) return undefined;
        const identity = { keyId, name: holder.name, role: holder.role };
        const current = await db
          .selectFrom("banister_sign_ins")
          .select("hash")
          .where("hash", "=", this.#hash(store.keys, signIn, identity))
          .where("expires_at", ">", Date.now())
          .executeTakeFirst();
        return current && identity;
      }),
    );
  }

  async end(signIn: SignIn, identity: Identity): Promise<void> {
    await this.#runtime.use(({ store }) =>
      store.run("write", (db) =>
        db
          .deleteFrom("banister_sign_ins")
          .where("hash", "=", this.#hash(store.keys, signIn, identity))
          .execute(),
      ),
    );
  }

  /** The token is part of its own sign-ins, so that they end when it changes. */
  #hash(keys: Keys, { cookie, proof }: SignIn, { keyId, name, role }: Identity): string {
    return keys.sign("sign-in", cookie, proof, name, role, keyId === OWNER ? (this.#token ?? null) : null);
  }
}
