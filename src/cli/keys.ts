import { type Command, Option } from "commander";
import { oneLine } from "../core/printable.js";
import type { Guard } from "../guard/guard.js";
import type { ApiKeys } from "../server/access/api-keys.js";
import { ROLES, type Role } from "../server/access/roles.js";
import { guardFromFlags } from "./guard-flags.js";
import { accountName, type StoreFlags, storeCommand, withStoredGuard } from "./stored-guard.js";
import { print, printJson, styled } from "./terminal.js";

export function register(program: Command): void {
  const keys = program.command("keys").description("make, list and revoke the server's keys");

  storeCommand(keys, "create", "print a new key, once")
    .argument("<name>", "the person or application; decisions are recorded under it")
    .addOption(new Option("--role <role>", "what it may do").choices(ROLES).makeOptionMandatory())
    .action(create);

  storeCommand(keys, "list", "list the keys, without their secrets").action((flags: StoreFlags) =>
    withStoredGuard(flags, async (guard) => list(await keysOf(guard), flags.json)),
  );

  storeCommand(keys, "revoke", "stop a key from working, in every process, within a second")
    .argument("<id-or-name>", "a key's id, or a name to revoke all of its keys")
    .action((idOrName: string, flags: StoreFlags) =>
      withStoredGuard(flags, async (guard) => {
        for (const key of await (await keysOf(guard)).revoke(idOrName, { by: accountName() }))
          await (flags.json ? printJson(key) : print(`Revoked ${key.id} (${oneLine(key.name)}).`));
      }),
    );
}

/** Unlike the others it may create the store: keys are often made before the server first starts. */
async function create(name: string, flags: StoreFlags & { role: Role }): Promise<void> {
  const guard = await guardFromFlags(flags);
  try {
    const created = await (await keysOf(guard)).create({ name, role: flags.role, by: accountName() });
    await (flags.json ? printJson(created) : print(created.key));
  } finally {
    await guard.close();
  }
}

async function list(keys: ApiKeys, json: boolean | undefined): Promise<void> {
  const all = await keys.list();
  if (!json) await print(styled("bold", "id            role      created     status   name"));
  for (const key of all) {
    const created = new Date(key.createdAt).toISOString().slice(0, 10);
    const status = key.revokedAt === undefined ? "working" : "revoked";
    await (json ? printJson(key) : print([key.id, key.role.padEnd(8), created, status, oneLine(key.name)].join("  ")));
  }
}

async function keysOf(guard: Guard): Promise<ApiKeys> {
  return new (await import("../server/access/api-keys.js")).ApiKeys(guard);
}
