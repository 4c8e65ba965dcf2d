// Builds models/scope.bin. Usage: npx tsx training/scope/build.ts DATA_FOLDER [OUTPUT]
import { writeFileSync } from "node:fs";
import { seededRandom } from "../../src/detect/classifier/random.js";
import { foldText } from "../../src/detect/normalise/fold.js";
import { CONTINUES, encodeTable, splitWord } from "../../src/detect/scope/table.js";
import { readCorpus } from "./corpus.js";
import { countPieces, distil } from "./distil.js";
import { loadTeacher } from "./teacher.js";
import { vocabulary } from "./vocabulary.js";

const SEED = 1;
/** Other languages borrow English words, so a piece this long never speaks against English. */
const LONG_PIECE = /^[a-z]{4}/;
const LEAST_ODDS_OF_LONG_PIECE = 0.5;

const [folder, output = new URL("../../models/scope.bin", import.meta.url)] = process.argv.slice(2);
if (!folder) throw new Error("Name the data folder: npx tsx training/scope/build.ts DATA_FOLDER");

const { english, foreign } = readCorpus(folder);
const teacher = await loadTeacher();
const pieces = vocabulary(teacher.pieces);
const numbers = new Map(pieces.map((piece, number) => [piece, number]));

function toPieces(text: string): number[] {
  const words = foldText(text).text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.flatMap((word) => splitWord(word, numbers));
}

function oddsOfEnglish(own: number[][], others: number[][]): number[] {
  const ratio = own.flat().length / others.flat().length;
  const otherCounts = countPieces(others, pieces.length);
  return countPieces(own, pieces.length).map((count, piece) => {
    // The smoothing leans a piece that neither kind of text has towards English, where all the pieces come from.
    const odds = Math.log((count / ratio + 1) / ((otherCounts[piece] as number) + 0.5));
    return LONG_PIECE.test(pieces[piece] as string) ? Math.max(odds, LEAST_ODDS_OF_LONG_PIECE) : odds;
  });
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
writeFileSync(output, bytes);
console.log(
  `${pieces.length} pieces, ${sentences.length} English and ${foreign.length} other sentences, ${bytes.length} bytes`,
);
