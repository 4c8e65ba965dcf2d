import { randomBytes, scrypt } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { GuardError } from "../core/errors.js";
import { Keys } from "./keys.js";
import { describeLocation, IN_MEMORY, isPostgres } from "./location.js";

const stretch = promisify<string, string, number, Buffer>(scrypt);

/** The keys of a store. Call it inside the set-up transaction, so that only one process writes a key file. */
export async function deriveKeys(
  location: string,
  given: string | undefined,
  salt: string,
  isNew: boolean,
): Promise<Keys> {
  if (location === IN_MEMORY) return new Keys(randomBytes(32));
  // People choose passphrases, so the secret is stretched.
  return new Keys(await stretch(given ?? keyFromFile(location, isNew), salt, 32));
}

export function givenSecret(location: string, key: string | undefined): string | undefined {
  const secret = (key ?? process.env.BANISTER_KEY)?.trim() || undefined;
  if (secret === undefined && isPostgres(location)) {
    throw new GuardError("KEY_MISSING", {
      problem: "A PostgreSQL store needs a key, and none is set.",
      nextStep:
        "Pass `key` or set BANISTER_KEY to the same secret on every machine; `openssl rand -base64 32` makes one.",
    });
  }
  return secret;
}

function keyFromFile(location: string, isNew: boolean): string {
  const path = `${location}.key`;
  if (!existsSync(path)) {
    if (!isNew) {
      throw new GuardError("KEY_MISSING", {
        problem: `No key is set for ${describeLocation(location)}, and ${path} does not exist.`,
        nextStep: "Restore that file, or pass the store's key as `key` or BANISTER_KEY.",
      });
    }
    writeFileSync(path, `${randomBytes(32).toString("base64url")}\n`, { mode: 0o600, flag: "wx", flush: true });
  }
  return readFileSync(path, "utf8").trim();
}
