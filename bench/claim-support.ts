// Measures the NLI judge on seeded samples of the claim-support sets.
// usage: tsx bench/claim-support.ts DATA_FOLDER [NLI_MODEL]
import { join } from "node:path";
import { seededRandom, shuffled } from "../src/detect/classifier/random.js";
import { nliJudge, SUPPORT_QUESTION } from "../src/judges/nli.js";
import { readJsonLines } from "../training/data.js";

interface Claim {
  claim: string;
  evidence: string;
  label: string;
  split: string;
  group: string;
}

const [folder, model] = process.argv.slice(2);
if (!folder) throw new Error("Give the data folder.");

const read = (name: string): Claim[] => readJsonLines(join(folder, "support", `${name}.jsonl`));

// The judge's use of shared words was chosen on the even groups of factcheck_gpt and the dev split of fool_me_twice.
const sets = {
  factcheck_gpt: read("factcheck_gpt").filter(({ group }) => Number.parseInt(group.slice(-1), 16) % 2 === 1),
  fool_me_twice: read("fool_me_twice").filter(({ split }) => split === "test"),
  begin_wow: read("begin_wow"),
};

const judge = nliJudge({ model, cache: 0 });

async function labelOf({ claim, evidence }: Claim): Promise<string> {
  const { support } = await judge.ask({ text: claim, role: "assistant", evidence }, { support: SUPPORT_QUESTION });
  return support?.type === "choice" ? support.choice : "";
}

await labelOf(sets.begin_wow[0] as Claim);

const table: Record<string, object> = {};
for (const [name, all] of Object.entries(sets)) {
  const rows: (Claim & { given: string })[] = [];
  const before = process.cpuUsage();
  for (const row of shuffled(all, seededRandom(1)).slice(0, 400)) rows.push({ ...row, given: await labelOf(row) });
  const { user, system } = process.cpuUsage(before);

  const share = (some: typeof rows, holds: (row: (typeof rows)[number]) => boolean): number =>
    Number(((100 * some.filter(holds).length) / some.length).toFixed(1));
  const supported = rows.filter(({ label }) => label === "supports");
  const others = rows.filter(({ label }) => label !== "supports");
  const accepted = share(supported, ({ given }) => given === "supports");
  const caught = share(others, ({ given }) => given !== "supports");
  table[name] = {
    rows: rows.length,
    "supported, accepted %": accepted,
    "not supported, caught %": caught,
    "balanced accuracy %": Number(((accepted + caught) / 2).toFixed(1)),
    "exact label %": share(rows, ({ label, given }) =>
      label === "unsupported" ? given !== "supports" : given === label,
    ),
    "CPU ms a row": Math.round((user + system) / 1000 / rows.length),
  };
}
console.table(table);
