import { expect, test } from "vitest";
import { KeyFilter } from "./key-filter.js";
import { seededRandom } from "./random.js";

test("knows every key that was added, by its low 24 bits, and few others", () => {
  const random = seededRandom(1);
  const draw = () => Array.from({ length: 4000 }, () => (random() * 2 ** 32) | 0);
  const filter = new KeyFilter(10);
  const added = draw();
  for (const key of added) filter.add((key << 8) >> 8);

  expect(added.filter((key) => filter.mayHave(key) === 0)).toEqual([]);
  expect(draw().filter((key) => filter.mayHave(key) === 1).length).toBeLessThan(400);
});
