import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  hkdfSync,
  type KeyObject,
  randomBytes,
} from "node:crypto";
import { GuardError } from "../core/errors.js";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts and signs with keys derived from the store's one secret. */
export class Keys {
  readonly #sealing: KeyObject;
  readonly #signing: KeyObject;

  constructor(master: Buffer) {
    const derive = (purpose: string): KeyObject =>
      createSecretKey(Buffer.from(hkdfSync("sha256", master, "", purpose, 32)));
    this.#sealing = derive("banister sealing");
    this.#signing = derive("banister signing");
  }

  /** A keyed hash. The first part names its purpose, so that one kind of hash never stands in for another. */
  sign(...parts: (string | number | null)[]): string {
    return createHmac("sha256", this.#signing).update(JSON.stringify(parts)).digest("base64url");
  }

  /** Encrypts a JSON value for one place; moved to another, it no longer opens. */
  seal(value: unknown, place: string): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#sealing, nonce).setAAD(Buffer.from(place));
    return Buffer.concat([nonce, cipher.update(JSON.stringify(value), "utf8"), cipher.final(), cipher.getAuthTag()]);
  }

  open<T>(sealed: Buffer, place: string): T {
    try {
      const decipher = createDecipheriv(CIPHER, this.#sealing, sealed.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(place)).setAuthTag(sealed.subarray(-TAG_BYTES));
      const plain = decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES));
      decipher.final();
      return JSON.parse(plain.toString());
    } catch (cause) {
      throw new GuardError("STORE_UNAVAILABLE", {
        problem: "An encrypted row in the store is damaged or was changed.",
        nextStep: "Restore the store from a backup.",
        cause,
      });
    }
  }
}
