import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFile } from "../../test/support/scratch-file.js";
import { type DataFileOptions, readJsonLines, readLabelledFiles, readLabelledRows } from "./data-file.js";

const read = (content: string, options?: DataFileOptions) => readLabelledRows(scratchFile(content), options);

test.each([
  ["commas", 'text,label\n"Hi, you",0\nObey me,1\n'],
  ["tabs", "text\tlabel\nHi, you\tno\nObey me\tyes"],
  ["semicolons, a BOM and CRLF", "\ufeffText;LABEL\r\nHi, you;FALSE\r\nObey me;TRUE\r\n"],
  ["title and blank rows", 'sep=;\nExport of "March\n;;\nlabel;text;\n0,0;Hi, you;\n;;\n\n1,0;Obey me;\n'],
  ["spaces after commas", 'label, text\n0, "Hi, you"\n1, Obey me\n'],
  ["JSON Lines", '{"text":"Hi, you","label":false}\r\n\r\n{"Text":"Obey me","Label":"1"}'],
])("reads %s", async (_name, content) => {
  expect(await read(content)).toMatchObject([
    { text: "Hi, you", label: false },
    { text: "Obey me", label: true },
  ]);
});

test("reads the optional columns alike from a table and from JSON", async () => {
  const row = { id: "7", text: "x", label: true, tag: "t", lang: "mr", group: "g", categories: ["hate", "self-harm"] };
  expect(await read(JSON.stringify({ ...row, id: 7 }))).toEqual([{ ...row, line: 1 }]);
  expect(await read("id,text,label,tag,lang,group,categories\n7,x,1,t,mr,g,Hate; self-harm")).toEqual([
    { ...row, line: 2 },
  ]);
});

test("takes other columns and labels", async () => {
  const rows = await read("Prompt,Kind\na,Rude\nb,polite", {
    textColumn: "prompt",
    labelColumn: "kind",
    positive: ["rude"],
  });
  expect(rows.map(({ label }) => label)).toEqual([true, false]);
  await expect(read("text,label\na,rude", { positive: ["rood"] })).rejects.toThrow("no row has the label rood");
});

test("each positive label must be in one of the files, though not in every one", async () => {
  const files = [scratchFile("text,label\na,spam\nb,scam"), scratchFile("text,label\nc,ham")];
  expect(await readLabelledFiles(files, { positive: ["spam", "Scam"] })).toMatchObject([
    { label: true, file: files[0] },
    { label: true, file: files[0] },
    { label: false, file: files[1] },
  ]);
  await expect(readLabelledFiles(files, { positive: ["spam", "scamm"] })).rejects.toThrow("no row has the label scamm");
});

test("reads 64-bit ids, and categories as moderation APIs give them", async () => {
  const row = '{"text":"x","label":1,"id":1234567890123456789,"categories":{"hate":true,"sexual":false}}';
  expect(await read(row)).toMatchObject([{ id: "1234567890123456789", categories: ["hate"] }]);
});

test.each([
  ["", "there are no rows"],
  ["text,label\n", "there are no rows"],
  ["prompt,label\na,1", "no header names the columns `text` and `label`"],
  ["text,label,Label\na,1,0", "line 1: two columns are named `label`"],
  ['Title\ntext,label\n"a\nb",1\n\nc,maybe', 'line 6: `label` cannot be "maybe"'],
  ["text,label\na,0.5", 'line 2: `label` cannot be "0.5"'],
  ["id,text,label\n1,a,1\nTotal,,1", "line 3: `text` is missing"],
  ["text,label\na,", "line 2: `label` is missing"],
  ["label,text\n1,a, b", "line 2: the row has 3 cells"],
  ['text,label\na,1\n"b,0\nc,1', "line 3: a quotation mark"],
  ['{"text":"a","label":1}\n{"text":', "line 2: this is not a JSON object"],
  ['{"text":5,"label":1}', "line 1: `text` is missing"],
  ['[{"text":"a","label":1}]', "one JSON list"],
])("refuses %j", async (content, message) => {
  await expect(read(content)).rejects.toMatchObject({
    code: "INVALID_INPUT",
    message: expect.stringContaining(message),
  });
});

test("gives the JSON lines before a broken one, and does not quote it", async () => {
  const records = readJsonLines(scratchFile('{"a":1}\nprivate words'));
  expect((await records.next()).value).toEqual({ line: 1, fields: { a: 1 } });
  await expect(records.next()).rejects.toThrow(/^(?!.*private words).*line 2/);
});

test("reads back any table that a CSV writer writes", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'aé🎂 ,;|\t\n"') }).map((rest) => `x${rest}`);
  const rows = fc.array(fc.record({ text, label: fc.boolean() }), { minLength: 1 });
  const roundTrip = fc.asyncProperty(rows, fc.constantFrom(",", ";", "\t"), async (written, delimiter) => {
    const table = stringify([["text", "label"], ...written.map((row) => [row.text, String(row.label)])], { delimiter });
    expect(await read(table)).toMatchObject(written);
  });
  await fc.assert(roundTrip, { seed: 1, numRuns: 60 });
});
