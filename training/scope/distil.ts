import { type Random, shuffled } from "../../src/detect/classifier/random.js";
import { DIMENSIONS } from "../../src/detect/scope/table.js";
import { add, dot, toUnit } from "../../src/detect/scope/vectors.js";
import { centred, crossProduct, leadingAxes, type Matrix, product, solve, widthOf } from "./matrix.js";

/** What the table is to imitate. */
export interface Lessons {
  /** The teacher's vector for each piece by itself. */
  alone: Matrix;
  /** Each sentence as the numbers of its pieces. */
  sentences: number[][];
  /** The teacher's vector for each sentence. */
  targets: Matrix;
}

/** A piece with this share of all text starts with half the weight of a rare one. */
const COMMON_SHARE = 1e-3;
/** How firmly the shared map is held to a plain scaling, and to which. */
const MAP_RIDGE = 5;
const MAP_PRIOR = 0.6;
/** A piece must be seen this often for its sentences to count as much as its starting point. */
const PRIOR_SIGHTINGS = 10;
const EPOCHS = 6;
/** 0 leaves the axes as they are, and 0.5 gives them all the same spread. */
const WHITENING = 0.3;

/** A vector for each piece, such that a sentence's sum points where the teacher's vector does. */
export function distil({ alone, sentences, targets }: Lessons, random: Random): Matrix {
  const counts = countPieces(sentences, alone.length);
  const total = counts.reduce((sum, count) => sum + count);
  const goals = centred(targets).map(toUnit);
  const weighted = centred(alone).map((vector, piece) => {
    const weight = COMMON_SHARE / (COMMON_SHARE + (counts[piece] as number) / total);
    return vector.map((value) => value * weight);
  });
  // One map for all pieces carries what the sentences teach over to pieces that are in none of them.
  const guesses = directions(weighted, sentences);
  const map = solve(crossProduct(guesses, guesses, MAP_RIDGE), crossProduct(guesses, goals, MAP_RIDGE * MAP_PRIOR));
  const table = refine(product(weighted, map), { sentences, targets: goals }, counts, random);
  return reduce(table, directions(table, sentences), random);
}

export function countPieces(sentences: readonly number[][], pieces: number): number[] {
  const counts = new Array<number>(pieces).fill(0);
  for (const piece of sentences.flat()) counts[piece] = (counts[piece] as number) + 1;
  return counts;
}

function sumOf(table: Matrix, sentence: readonly number[]): Float32Array {
  const sum = new Float32Array(widthOf(table));
  for (const piece of sentence) add(sum, table[piece] as Float32Array);
  return sum;
}

function directions(table: Matrix, sentences: readonly number[][]): Matrix {
  return sentences.map((sentence) => toUnit(sumOf(table, sentence)));
}

/** Moves each piece by gradient descent, held near where it started. */
function refine(
  start: Matrix,
  { sentences, targets }: Omit<Lessons, "alone">,
  counts: number[],
  random: Random,
): Matrix {
  const table = start.map((vector) => vector.slice());
  const lessons = sentences.map((sentence, index) => ({ sentence, target: targets[index] as Float32Array }));
  for (let epoch = 1; epoch <= EPOCHS; epoch++) {
    for (const { sentence, target } of shuffled(lessons, random)) {
      const sum = sumOf(table, sentence);
      const length = Math.sqrt(dot(sum, sum));
      const error = target.map((value) => value * length);
      add(error, sum, -dot(sum, target) / length);
      for (const piece of sentence) {
        const vector = table[piece] as Float32Array;
        const count = counts[piece] as number;
        const rate = 1 / (count + PRIOR_SIGHTINGS) / Math.sqrt(epoch);
        const pull = (rate * PRIOR_SIGHTINGS) / count;
        add(vector, vector, -pull);
        add(vector, start[piece] as Float32Array, pull);
        add(vector, error, rate);
      }
    }
  }
  return table;
}

/** Keeps the axes along which sentences differ most, and damps the widest, which tell style rather than subject. */
function reduce(table: Matrix, sentences: Matrix, random: Random): Matrix {
  const floor = (0.1 * sentences.length) / widthOf(table);
  const axes = leadingAxes(crossProduct(sentences, sentences), DIMENSIONS, random);
  const reduced = table.map((vector) =>
    Float32Array.from(axes, ({ axis, value }) => dot(vector, axis) * (value + floor) ** -WHITENING),
  );
  const meanLength = reduced.reduce((sum, vector) => sum + Math.sqrt(dot(vector, vector)), 0) / reduced.length;
  return reduced.map((vector) => vector.map((value) => value / meanLength));
}
