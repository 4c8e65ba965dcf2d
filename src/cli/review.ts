import { type Command, InvalidArgumentError, Option } from "commander";
import type { Approval } from "../actions/approvals.js";
import { invalidOption } from "../core/errors.js";
import { isRecord, parseJson } from "../core/json.js";
import { oneLine, printable } from "../core/printable.js";
import type { Guard } from "../guard/guard.js";
import { suggest } from "../policy/suggest.js";
import { describeTicket } from "../review/describe.js";
import type { TicketQuery } from "../review/queue.js";
import type { Ticket, TicketSummary } from "../review/ticket.js";
import { parsePositive } from "./flag-values.js";
import { accountName, type StoreFlags, storeCommand, withStoredGuard } from "./stored-guard.js";
import { badge, FLAGGED, print, printJson, styled } from "./terminal.js";

interface ReviewFlags extends StoreFlags, Pick<TicketQuery, "status" | "conversation" | "limit"> {
  reviewer?: string;
  message?: string;
  reveal?: boolean;
  args?: Record<string, unknown>;
  text?: string;
}

type Result = Approval | { status: "rejected" | "asked" };

const EXPLANATIONS: Partial<Record<Result["status"], string>> = {
  queued: "Approved. A process that has the tool's code will check its rules again, and run it or reopen the ticket.",
  "already-decided": "Someone has decided this ticket already.",
  asked: "The application will pass the message on. The ticket stays open.",
};

export function register(program: Command): void {
  const review = program.command("review").description("list and decide tickets");
  const onTicket = (name: string, description: string): Command =>
    storeCommand(review, name, description)
      .argument("<ticket>")
      .option("--reviewer <name>", "default: your account's name");
  const deciding =
    (decide: (guard: Guard, id: string, reviewer: string, flags: ReviewFlags) => Promise<Result>) =>
    (id: string, flags: ReviewFlags) =>
      withStoredGuard(flags, async (guard) =>
        report(await decide(guard, id, flags.reviewer ?? accountName(), flags), flags),
      );

  storeCommand(review, "list", "list tickets, oldest first")
    .addOption(new Option("--status <status>").choices(["open", "approved", "rejected", "all"]).default("open"))
    .option("--conversation <id>")
    .option("--limit <count>", "default: all", parsePositive)
    .action((flags: ReviewFlags) => withStoredGuard(flags, (guard) => list(guard, flags)));
  onTicket("show", "show a ticket with its conversation")
    .option("--reveal", "also show the masked values in the proposal; this is logged")
    .action((id: string, flags: ReviewFlags) => withStoredGuard(flags, (guard) => show(guard, id, flags)));
  onTicket("approve", "approve a ticket as it stands").action(
    deciding((guard, id, reviewer) => guard.reviews.approve(id, { reviewer })),
  );
  onTicket("edit", "change a ticket's call or text, and approve it")
    .option("--args <json>", "the arguments to change, such as '{\"amount\": 300}'", jsonObject)
    .option("--text <text>", "the text to deliver instead")
    .action(deciding(edit));
  onTicket("reject", "reject a ticket")
    .option("--message <text>", "what to tell the user")
    .action(deciding((guard, id, reviewer, { message }) => guard.reviews.reject(id, { reviewer, message })));
  onTicket("ask", "write to the user and keep the ticket open")
    .requiredOption("--message <text>")
    .action(deciding((guard, id, reviewer, { message = "" }) => guard.reviews.ask(id, { reviewer, message })));
}

async function list(guard: Guard, { status, conversation, limit, json }: ReviewFlags): Promise<void> {
  const tickets = await guard.reviews.summaries({ status, conversation, limit });
  if (json) return printJson(tickets, 2);
  if (tickets.length === 0) return print(`No ${status === "all" ? "" : `${status} `}tickets.`);
  for (const ticket of tickets) await print(lineOf(ticket));
}

function lineOf({ id, kind, status, tool, risk, overdue, createdAt, summary }: TicketSummary): string {
  const minutes = Math.floor((Date.now() - createdAt) / 60_000);
  const age = minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`;
  const subject = oneLine(kind === "call" ? `${tool}` : `${kind} ${tool ?? ""}`, 24);
  return `${styled("bold", id)}  ${badge(overdue ? "overdue" : status, 9)}${age.padStart(7)}  ${risk.padEnd(7)}${subject.padEnd(25)}${oneLine(summary, 70)}`;
}

async function show(guard: Guard, id: string, { json, reveal, reviewer }: ReviewFlags): Promise<void> {
  const ticket = await guard.reviews.get(id);
  const revealed = reveal ? await guard.reviews.reveal(id, { reviewer: reviewer ?? accountName() }) : undefined;
  if (json) return printJson({ ...ticket, revealed }, 2);
  await print(describeTicket(ticket));
  if (revealed) await print("\nMasked values");
  for (const [placeholder, value] of Object.entries(revealed ?? {}))
    await print(`  ${placeholder} is ${oneLine(value, 300)}`);
}

async function edit(guard: Guard, id: string, reviewer: string, { args, text }: ReviewFlags): Promise<Result> {
  if (args === undefined && text === undefined)
    throw invalidOption("There is nothing to edit.", "Pass --args or --text.");
  if (text?.trim() === "") throw invalidOption("The text is empty.", "Give the text to deliver, or reject the ticket.");
  return guard.reviews.approve(id, { reviewer, text, args: args && changed(await guard.reviews.get(id), args) });
}

/** A misspelt name would leave the argument that was meant as it is, and approve that. */
function changed({ args, schema }: Ticket, changes: Record<string, unknown>): Record<string, unknown> {
  if (!isRecord(args)) return changes;
  const known = Object.keys({ ...(isRecord(schema?.properties) && schema.properties), ...args });
  const stray = Object.keys(changes).find((name) => !known.includes(name));
  if (stray !== undefined) throw invalidOption(`The ticket has no argument \`${stray}\`.`, suggest(stray, known));
  return { ...args, ...changes };
}

async function report(result: Result, { json }: ReviewFlags): Promise<void> {
  if (["refused", "already-decided", "failed", "unknown"].includes(result.status)) process.exitCode = FLAGGED;
  // A tool's own result is unmasked, so only its checked form is shown.
  if (json) return printJson({ ...result, result: undefined }, 2);
  const detail =
    EXPLANATIONS[result.status] ?? ("reason" in result ? result.reason : "content" in result ? result.content : "");
  await print(`${badge(result.status)}  ${printable(detail ?? "")}`.trimEnd());
}

function jsonObject(given: string): Record<string, unknown> {
  const value = parseJson(given);
  if (isRecord(value)) return value;
  throw new InvalidArgumentError("Give a JSON object, such as '{\"amount\": 300}'.");
}
