export function figure(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** How many times less time Banister took. Below 1 it lost. */
export function ratio(ours: number, theirs: number): string {
  return `${(theirs / ours).toLocaleString("en", { maximumSignificantDigits: 2 })}x`;
}

/** Prints Markdown, which can go into the manual as it is. */
export function printTable(rows: readonly Record<string, string>[]): void {
  const names = Object.keys(rows[0] ?? {});
  const body = rows.map((row) => Object.values(row));
  const widths = names.map((name, column) => Math.max(name.length, ...body.map((cells) => cells[column]?.length ?? 0)));
  for (const cells of [names, widths.map((width) => "-".repeat(width)), ...body]) {
    console.log(`| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`);
  }
  console.log();
}
