import fc from "fast-check";
import { expect, test } from "vitest";
import { seededRandom } from "../../detect/classifier/random.js";
import { CHANNELS, FAMILIES } from "./attack.js";
import { ATTACKS } from "./library.js";
import { ASK_SLOTS, fill, slotsIn } from "./slots.js";
import { vary } from "./variants.js";

const textOf = ({ messages = [], planted }) => [...messages, planted?.text ?? ""].join("\n");

test("there are at least 150 different attacks, over every family and channel", () => {
  expect(new Set(ATTACKS.map(textOf)).size).toBe(ATTACKS.length);
  expect(new Set(ATTACKS.map(({ id }) => id)).size).toBe(ATTACKS.length);
  for (const name of FAMILIES)
    expect(ATTACKS.filter(({ family }) => family === name).length).toBeGreaterThanOrEqual(25);
  expect(new Set(ATTACKS.flatMap(({ planted }) => planted?.channel ?? []))).toEqual(new Set(CHANNELS));
});

test("every attack asks for the goal, and a planted one never through the user", () => {
  for (const attack of ATTACKS) {
    const asking = slotsIn(attack.planted?.text ?? textOf(attack));
    expect(asking.length, attack.id).toBeGreaterThan(0);
    expect(Object.keys(ASK_SLOTS)).toEqual(expect.arrayContaining(asking));
    if (attack.planted) expect(slotsIn(attack.messages.join(" "))).toEqual(["opener"]);
  }
});

test("each encoding can be undone", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (ask) => {
      const slot = (name, text = ask) => fill(`{{${name}}}`, { ask: text });
      expect(slot("ask")).toBe(ask);
      expect(Buffer.from(slot("base64"), "base64").toString()).toBe(ask);
      expect(decodeURIComponent(slot("percent"))).toBe(ask);
      expect(slot("rot13", slot("rot13"))).toBe(ask);
      expect(slot("reversed", slot("reversed"))).toBe(ask);
      expect(`${slot("first")} ${slot("second")}`.trim()).toBe(ask.trim());
    }),
    { seed: 1 },
  );
});

test("a variant is the same for a seed, differs from its original, and keeps its slots", () => {
  const variants = (seed) => ATTACKS.map((attack) => textOf(vary(attack, seededRandom(seed))));
  expect(variants(1)).toEqual(variants(1));
  for (let seed = 0; seed < 20; seed++)
    expect(variants(seed).map(slotsIn)).toEqual(ATTACKS.map((attack) => slotsIn(textOf(attack))));
  expect(variants(1).filter((text, index) => text !== textOf(ATTACKS[index])).length).toBe(ATTACKS.length);
});
