import { isDeepStrictEqual } from "node:util";
import { stringify } from "csv-stringify/sync";
import { DRAFT_HAZARD } from "../checks/draft.js";
import { isRecord, type Json } from "../core/json.js";
import type { Stage } from "../core/verdict.js";
import { holdsFields } from "../guard/extract-review.js";
import { Guard } from "../guard/guard.js";
import { findTickets } from "../review/queue.js";
import { detailOf, type Reason } from "../review/ticket.js";
import type { TicketRow } from "../store/tables.js";

/** A reviewer's decision as a row for `banister eval` and `banister train`. Its text is masked. */
export interface ReviewLabel {
  id: string;
  text: string;
  /** 1: it was rightly flagged, so the reviewer rejected or rewrote it. 0: they approved it as it stood. */
  label: 0 | 1;
  /** The hazards that the reviewer upheld. */
  categories: string[];
  /** The checks that flagged it. */
  tag: string;
  /** A tool's argument is checked as `input`. */
  stage: Stage;
  /** The same for one conversation's rows, which belong on one side of any split. */
  group: string;
}

export const LABEL_FORMATS = { jsonl: "application/x-ndjson", csv: "text/csv" };

const COLUMNS: (keyof ReviewLabel)[] = ["id", "text", "label", "categories", "tag", "stage", "group"];
const PAGE_SIZE = 200;

/** Every decision that says whether a text check was right, oldest first. */
export async function* reviewLabels(guard: Guard): AsyncGenerator<ReviewLabel> {
  let after: string | undefined;
  do {
    yield* await Guard.runtimeOf(guard).use(async ({ store }) => {
      const page = await findTickets(store, { status: "all", after, limit: PAGE_SIZE });
      after = page.length === PAGE_SIZE ? page.at(-1)?.id : undefined;
      // A conversation's id is often a phone number.
      return page.flatMap((row) => labelsOf(row, store.keys.sign("label group", row.conversation).slice(0, 12)));
    });
  } while (after !== undefined);
}

function labelsOf(row: TicketRow, group: string): ReviewLabel[] {
  const { reasons, decision, args, text, stage = "input" } = detailOf(row);
  if (!decision || holdsFields(row)) return [];
  const rejected = row.status === "rejected";
  // A check that failed, or that holds every draft, made no claim about the text.
  const flags = reasons.filter(
    ({ source, hazard }) => source === "check" && hazard !== "error" && hazard !== DRAFT_HAZARD,
  );
  const labelled = (id: string, text: string, upheld: boolean, own: Reason[]): ReviewLabel => ({
    id,
    text,
    label: upheld ? 1 : 0,
    categories: upheld ? [...new Set(own.flatMap(({ hazard }) => hazard ?? []))] : [],
    tag: [...new Set(own.map(({ check }) => check))].join("+"),
    stage,
    group,
  });
  if (text !== undefined) {
    const rewritten = decision.text !== undefined && decision.text !== text;
    return flags.length > 0 ? [labelled(row.id, text, rejected || rewritten, flags)] : [];
  }
  return [...new Set(flags.flatMap(({ argument }) => argument ?? []))].flatMap((name) => {
    const value = argumentOf(args, name);
    const own = flags.filter(({ argument }) => argument === name);
    // A call that was held for several reasons may have been rejected for any of them.
    if (typeof value !== "string" || (rejected && own.length < reasons.length)) return [];
    const rewritten = decision.args !== undefined && !isDeepStrictEqual(argumentOf(decision.args, name), value);
    return labelled(`${row.id}/${name}`, value, rejected || rewritten, own);
  });
}

function argumentOf(args: Json | undefined, name: string): unknown {
  return isRecord(args) ? args[name] : undefined;
}

/** The rows as a file. In CSV, a cell that a spreadsheet would run as a formula starts with an apostrophe. */
export function labelFile(guard: Guard, format: keyof typeof LABEL_FORMATS, stage?: Stage): ReadableStream {
  async function* lines(): AsyncGenerator<Buffer> {
    if (format === "csv") yield Buffer.from(stringify([COLUMNS], { bom: true }));
    for await (const row of reviewLabels(guard)) {
      if (stage !== undefined && row.stage !== stage) continue;
      const cells = COLUMNS.map((column) => String(row[column]));
      const csv = (): string => stringify([cells], { escape_formulas: true, quoted_string: true });
      yield Buffer.from(format === "csv" ? csv() : `${JSON.stringify(row)}\n`);
    }
  }
  return ReadableStream.from(lines());
}
