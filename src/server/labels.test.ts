import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkFields, draft, tool } from "banister";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { rudeness, testServer } from "../../test/support/server.js";
import { tempFolder } from "../../test/support/shop.js";
import { readLabelledRows } from "../core/data-file.js";
import { reviewLabels } from "./labels.js";

const reviewer = "Asha";

test("decisions on text become masked rows that eval and train can read, in both formats", async () => {
  const { guard, admin, holdText } = testServer();
  await guard.reviews.approve(await holdText("a", "A rude awakening,\n“truly”"), { reviewer });
  await guard.reviews.reject(await holdText("b", "You are rude, meera.k@example.com"), { reviewer });
  await guard.reviews.approve(await holdText("c", "So rude"), { reviewer, text: "So frank" });
  await holdText("d", "Still waiting, and rude");

  for (const format of ["jsonl", "csv"]) {
    const file = join(tempFolder(), `labels.${format}`);
    writeFileSync(file, (await admin.get(`/v1/labels?format=${format}`)).text);
    const rows = (await readLabelledRows(file)).toSorted((a, b) => a.text.localeCompare(b.text));
    expect(rows).toMatchObject([
      { text: "A rude awakening,\n“truly”", label: false, tag: "rudeness" },
      { text: "So rude", label: true },
      { text: "You are rude, [EMAIL_1]", label: true, categories: ["harassment"] },
    ]);
  }
  expect((await admin.get("/v1/labels?stage=output")).text).toBe("");
});

test("a flagged argument is labelled, unless the call may have been rejected for something else", async () => {
  const order = tool({
    risk: "medium",
    screen: { icing: [rudeness] },
    rules: [{ review: "Many cakes", when: ({ args }) => args.count > 1 }],
    run: () => "ordered",
  });
  const { guard } = testServer({ tools: { order } });
  const hold = async (icing: string, count: number) =>
    (await guard.conversation({ id: icing }).call("order", { icing, count })).ticket as string;
  await guard.reviews.reject(await hold("rude 1", 1), { reviewer });
  await guard.reviews.reject(await hold("rude 2", 5), { reviewer });
  await guard.reviews.approve(await hold("rude 3", 5), { reviewer, args: { icing: "kind", count: 5 } });
  await guard.reviews.approve(await hold("rude 4", 5), { reviewer, args: { icing: "rude 4", count: 2 } });

  const labels: Record<string, number> = {};
  for await (const { text, label } of reviewLabels(guard)) labels[text] = label;
  expect(labels).toEqual({ "rude 1": 1, "rude 3": 1, "rude 4": 0 });
});

test.each(["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"])("a CSV cell that starts %j is not a formula", async (start) => {
  const { guard, admin, holdText } = testServer();
  await guard.reviews.reject(await holdText("a", `${start} rude`), { reviewer });
  const [, row] = parse((await admin.get("/v1/labels?format=csv")).text, { bom: true });
  expect(row?.[1]).toBe(`'${start} rude`);
});

test("a draft and held fields give no row, since no check called their text a hazard", async () => {
  const { guard, admin } = testServer({ output: [draft()] });
  const chat = guard.conversation({ id: "c" });
  const checks = [{ confidence: { tablets: 0.4 } }];
  await checkFields({ chat, schema: { type: "object" }, fields: { tablets: 10 }, checks });
  await chat.output("Take care.");
  const tickets = await guard.reviews.list();
  for (const ticket of tickets) await guard.reviews.reject(ticket, { reviewer });
  expect([tickets.length, (await admin.get("/v1/labels")).text]).toEqual([2, ""]);
});
