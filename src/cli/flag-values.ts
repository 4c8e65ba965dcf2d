import { InvalidArgumentError } from "commander";

export function parseList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").map((item) => item.trim())];
}

export function parseShare(value: string): number {
  const share = /^\d*\.?\d+%?$/.test(value) ? Number(value.replace("%", "e-2")) : Number.NaN;
  if (share <= 1) return share;
  throw new InvalidArgumentError("Give a share between 0 and 1, or a percentage such as 80%.");
}

export function parseCount(value: string): number {
  if (/^\d+$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number.");
}

export function parsePositive(given: string): number {
  if (!/^[1-9]\d{0,8}$/.test(given)) throw new InvalidArgumentError("Give a whole number above zero.");
  return Number(given);
}
