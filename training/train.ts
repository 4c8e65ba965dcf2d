// Fits the shipped detectors: npx tsx training/train.ts <data folder>
import { writeFileSync } from "node:fs";
import { HEADS } from "../src/detect/classifier/embedded.js";
import { fit as fitWeights } from "../src/detect/classifier/fit.js";
import { fitOptions } from "./data.js";
import { trainingExamples } from "./examples.js";

const folder = process.argv[2];
if (folder === undefined) {
  console.error("Usage: npx tsx training/train.ts <data folder>");
  process.exit(2);
}

const examples = trainingExamples(folder);
const bytes = fitWeights(examples, fitOptions(Object.keys(HEADS)));
writeFileSync(new URL("../models/detectors.bin", import.meta.url), bytes);
console.log(`Wrote models/detectors.bin: ${bytes.length} bytes from ${examples.length} examples.`);
