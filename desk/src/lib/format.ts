import type { TicketSummary } from "../../../src/review/ticket.js";

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
] as const;

const MOMENT = new Intl.DateTimeFormat(undefined, {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});
const NUMBER = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });

/** In its largest whole unit, as in "12 min". */
export function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ["s", 1];
  return `${Math.max(0, Math.floor(seconds / size))} ${unit}`;
}

export function moment(at: number | string): string {
  return MOMENT.format(new Date(at));
}

export function amount(value: number): string {
  return NUMBER.format(value);
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** `issue_refund` and `issueRefund` both read "Issue refund". */
export function humanise(name: string): string {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[_.]+/g, " ")
    .trim()
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1) || name;
}

export function titleOf({ kind, tool }: TicketSummary): string {
  if (tool !== undefined) return humanise(tool);
  return kind === "text" ? "Flagged text" : "Handed to a person";
}
