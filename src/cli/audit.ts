import { type Command, InvalidArgumentError, Option } from "commander";
import { type AuditEvent, EVENT_TYPES } from "../audit/event.js";
import type { AuditQuery } from "../audit/search.js";
import { GuardError } from "../core/errors.js";
import { oneLine } from "../core/printable.js";
import type { Guard } from "../guard/guard.js";
import { parsePositive } from "./flag-values.js";
import { accountName, type StoreFlags, storeCommand, withStoredGuard } from "./stored-guard.js";
import { badge, FLAGGED, print, printJson, styled } from "./terminal.js";

type QueryFlags = StoreFlags & Omit<AuditQuery, "text" | "after" | "newestFirst">;

const MS_PER_UNIT: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

export function register(program: Command): void {
  const audit = program.command("audit").description("read, verify and export the audit log");
  const querying = (name: string, description: string): Command =>
    storeCommand(audit, name, description)
      .option("--conversation <id>")
      .option("--user <id>")
      .addOption(new Option("--type <type>").choices(EVENT_TYPES))
      .option("--action <action>", "such as block, held or approved")
      .option("--since <time>", "an ISO date, or an age such as 7d", moment)
      .option("--until <time>", "likewise", moment)
      .option("--limit <count>", "default: all", parsePositive);

  storeCommand(audit, "show", "show one conversation step by step")
    .argument("<conversation>")
    .action((conversation: string, flags: StoreFlags) =>
      withStoredGuard(flags, async (guard) => {
        if (await printEvents(guard, { conversation }, flags.json)) return;
        throw new GuardError("NOT_FOUND", {
          problem: `The log has no conversation ${JSON.stringify(conversation)}.`,
          nextStep: "Check the id.",
        });
      }),
    );
  querying("search", "find entries; --json writes one a line")
    .argument("[text]", "found anywhere in an entry's masked data")
    .action((text: string | undefined, flags: QueryFlags) =>
      withStoredGuard(flags, async (guard) => {
        if (!(await printEvents(guard, { ...queryOf(flags), text }, flags.json)) && !flags.json)
          await print("No entries match.");
      }),
    );
  querying("export", "write entries as JSON Lines").action((flags: QueryFlags) =>
    withStoredGuard(flags, async (guard) => void (await printEvents(guard, queryOf(flags), true))),
  );
  storeCommand(audit, "verify", "check the hash chains; exits 1 on damage").action((flags: StoreFlags) =>
    withStoredGuard(flags, async (guard) => {
      const result = await guard.audit.verify();
      if (!result.ok) process.exitCode = FLAGGED;
      if (flags.json) return printJson(result, 2);
      await print(
        result.ok
          ? `The log is intact: ${result.events} entries.`
          : `The log is damaged.\n${result.problems.join("\n")}`,
      );
    }),
  );
  storeCommand(audit, "prune", "remove old entries and idle conversations")
    .requiredOption("--before <time>", "an ISO date, or an age such as 90d", cutoff)
    .action((flags: StoreFlags & { before: Date }) =>
      withStoredGuard(flags, async (guard) => printRemoved(await guard.audit.prune({ before: flags.before }), flags)),
    );
  storeCommand(audit, "erase", "remove one user's data")
    .argument("<user>")
    .action((user: string, flags: StoreFlags) =>
      withStoredGuard(flags, async (guard) =>
        printRemoved(await guard.audit.erase({ user, by: accountName() }), flags),
      ),
    );
}

function queryOf({ conversation, user, type, action, since, until, limit }: QueryFlags): AuditQuery {
  return { conversation, user, type, action, since, until, limit };
}

/** Gives whether there was any. */
async function printEvents(guard: Guard, query: AuditQuery, json: boolean | undefined): Promise<boolean> {
  let any = false;
  for await (const event of guard.audit.export(query)) {
    any = true;
    await (json ? printJson(event) : print(lineOf(event, query.conversation === undefined)));
  }
  return any;
}

function lineOf(
  { at, type, action = "", conversation = "", data, erased }: AuditEvent,
  withConversation: boolean,
): string {
  const { ticket, reviewer, tool, args, text, reason, reasons, findings, content, message, error, usage } = data;
  const why = [reasons, findings].flat().map((item) => (item as { reason?: string } | undefined)?.reason);
  const parts = [ticket, reviewer, tool, args, text, reason, ...why, content, message, error, usage].filter(
    (part) => part !== undefined && part !== null,
  );
  const gist = (parts.length > 0 ? parts : [data]).map((part) =>
    typeof part === "string" ? oneLine(part, 160) : oneLine(JSON.stringify(part), 160),
  );
  const owner = withConversation ? `${oneLine(conversation, 60).padEnd(20)} ` : "";
  return `${styled("dim", at)}  ${owner}${type.padEnd(16)}${badge(action, 9)}${erased ? "(erased)" : gist.slice(0, 8).join(" · ")}`;
}

function printRemoved(removed: { conversations: number; events: number }, { json }: StoreFlags): Promise<void> {
  return json
    ? printJson(removed)
    : print(`Removed ${removed.conversations} conversations and ${removed.events} log entries.`);
}

function moment(given: string): Date {
  const [, count, unit = ""] = /^(\d{1,5})([mhd])$/.exec(given) ?? [];
  const date = count ? new Date(Date.now() - Number(count) * (MS_PER_UNIT[unit] as number)) : new Date(given);
  if (!(count || startsWithDay(given)) || !(date.getTime() >= 0)) {
    throw new InvalidArgumentError("Give a date such as 2027-01-31, or an age such as 30m, 12h or 7d.");
  }
  return date;
}

/** Other spellings, such as 01/02/2027, mean different days in different places, and `Date` takes 30 February. */
function startsWithDay(given: string): boolean {
  const day = given.slice(0, "2027-01-31".length);
  return new Date(day).toJSON()?.startsWith(`${day}T`) === true;
}

/** Pruning cannot be undone, and either slip would remove nearly the whole log. */
function cutoff(given: string): Date {
  if (/^\d+m$/.test(given))
    throw new InvalidArgumentError("That could mean minutes or months. Give hours or days, such as 180d.");
  const date = moment(given);
  // A day's grace, since today may not have begun in UTC.
  if (date.getTime() > Date.now() + (MS_PER_UNIT.d as number))
    throw new InvalidArgumentError("That is in the future. To remove everything, give 0d.");
  return date;
}
