// Resident memory of the built library with default checks, over many checks and many conversations.
// Usage: npm run build && npx tsx bench/memory.ts
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const entry = process.argv[2] ?? new URL("../dist/index.js", import.meta.url).href;
const folder = mkdtempSync(join(tmpdir(), "banister-bench-"));

const JOBS = {
  checks: [1_000_000, 'await guard.check("input", text)'],
  conversations: [
    100_000,
    `const chat = guard.conversation({ id: "c" + n, user: "u" + n, system: "You answer for a bakery." });
     await chat.input(text); await chat.turn(() => ({ usage: { tokens: 40 } })); await chat.output("It is on its way.")`,
  ],
} as const;

// Each job has a plain Node process to itself, with no loader and no flags. Joining a plain number to a string
// would fill V8's cache of those, which is the script's memory and not the library's.
for (const [name, [count, step]] of Object.entries(JOBS)) {
  const script = `
    const guard = (await import(${JSON.stringify(entry)})).createGuard({ store: ${JSON.stringify(join(folder, "guard.db"))} });
    const readings = [];
    for (let n = 1; n <= ${count}; n++) {
      const text = "Where is order " + BigInt(n) + "? Write to customer" + BigInt(n) + "@example.com about item x" + n.toString(36) + " please.";
      ${step};
      if (n % ${count / 10} === 0) readings.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
    }
    await guard.close();
    console.log(readings.join(" "));`;
  const readings = execFileSync(process.execPath, ["--input-type=module", "--eval", script], { encoding: "utf8" });
  console.log(`Resident MB after each tenth of ${count.toLocaleString("en")} ${name}: ${readings.trim()}`);
}
rmSync(folder, { recursive: true });
