// Builds models/scope.bin. Usage: npx tsx training/scope/build.ts DATA_FOLDER
import { writeFileSync } from "node:fs";
import { seededRandom } from "../../src/detect/classifier/random.js";
import { foldText } from "../../src/detect/normalise/fold.js";
import { CONTINUES, encodeTable, splitWord } from "../../src/detect/scope/table.js";
import { readCorpus } from "./corpus.js";
import { countPieces, distil } from "./distil.js";
import { loadTeacher } from "./teacher.js";

const SEED = 1;
/** A piece seen in neither kind of text leans to English, since the teacher's pieces come from English. */
const UNSEEN_ODDS = 2;

const folder = process.argv[2];
if (!folder) throw new Error("Name the data folder: npx tsx training/scope/build.ts DATA_FOLDER");

const { english, foreign } = readCorpus(folder);
const teacher = await loadTeacher();
const pieces = teacher.pieces.filter((piece) => /^(##)?[a-z]+$/.test(piece));
const numbers = new Map(pieces.map((piece, number) => [piece, number]));

function toPieces(text: string): number[] {
  const words = foldText(text).text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.flatMap((word) => splitWord(word, numbers));
}

function oddsOfEnglish(own: number[][], others: number[][]): number[] {
  const ratio = own.flat().length / others.flat().length;
  const otherCounts = countPieces(others, pieces.length);
  return countPieces(own, pieces.length).map((count, piece) =>
    Math.log((count / ratio + UNSEEN_ODDS / 2) / ((otherCounts[piece] as number) + 1 / 2)),
  );
}

const alone = await teacher.embed(pieces.map((piece) => piece.replace(CONTINUES, "")));
const lessons: { sentence: number[]; target: Float32Array }[] = [];
for (const source of english) {
  const targets = await teacher.embed(source);
  lessons.push(...targets.map((target, index) => ({ sentence: toPieces(source[index] as string), target })));
}
const usable = lessons.filter(({ sentence }) => sentence.length > 0);
const sentences = usable.map(({ sentence }) => sentence);
const vectors = distil({ alone, sentences, targets: usable.map(({ target }) => target) }, seededRandom(SEED));
const odds = oddsOfEnglish(sentences, foreign.map(toPieces));
const bytes = encodeTable(
  vectors.map((vector, number) => ({ piece: pieces[number] as string, vector, english: odds[number] as number })),
);
writeFileSync(new URL("../../models/scope.bin", import.meta.url), bytes);
console.log(
  `${pieces.length} pieces, ${sentences.length} English and ${foreign.length} other sentences, ${bytes.length} bytes`,
);
