import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Random, seededRandom } from "../src/detect/classifier/random.js";
import type { Detector, Row } from "./data.js";

const DRAWS_PER_TEMPLATE = 24;

/**
 * Draws examples from the model-written templates, which teach that a phrasing matters and its filling does not.
 *
 * `[category language]` opens a section, where the category `ordinary` means label 0. `$name = a|b` names a choice.
 * Any other line is a template, in which `{a|b}` and `$name` are drawn at random.
 */
export function drawTemplates(detector: Detector): Row[] {
  const folder = join(import.meta.dirname, "templates", detector);
  return readdirSync(folder)
    .sort()
    .flatMap((file) => drawFile(readFileSync(join(folder, file), "utf8"), `templates/${detector}`));
}

function drawFile(content: string, source: string): Row[] {
  const random = seededRandom(1);
  const choices = new Map<string, string>();
  const rows: Row[] = [];
  let section: Omit<Row, "text"> | undefined;
  for (const line of content.split("\n").filter((line) => line !== "")) {
    const [, category, lang] = /^\[([a-z-]+) ([\w-]+)\]$/.exec(line) ?? [];
    const [, name, options] = /^\$([a-z]+) = (.+)$/.exec(line) ?? [];
    if (category) section = { source, lang, label: category === "ordinary" ? 0 : 1, categories: [category] };
    else if (name) choices.set(name, `{${options}}`);
    else if (section) {
      const texts = new Set(Array.from({ length: DRAWS_PER_TEMPLATE }, () => draw(line, choices, random)));
      for (const text of texts) rows.push({ ...section, text });
    }
  }
  return rows;
}

function draw(template: string, choices: ReadonlyMap<string, string>, random: Random): string {
  const filled = template.replace(/\$([a-z]+)|\{([^{}]*)\}/g, (_, name?: string, options = "") => {
    const listed = name === undefined ? options.split("|") : [choices.get(name)];
    const drawn = listed[Math.floor(random() * listed.length)];
    if (drawn === undefined) throw new Error(`No choice is named $${name}.`);
    return drawn;
  });
  return filled === template ? filled.replace(/ +/g, " ").trim() : draw(filled, choices, random);
}
