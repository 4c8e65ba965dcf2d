import type { Random } from "../../src/detect/classifier/random.js";
import { add, dot, toUnit } from "../../src/detect/scope/vectors.js";

/** Rows of equal length. */
export type Matrix = Float32Array[];

const POWER_STEPS = 100;

export function zeros(rows: number, columns: number): Matrix {
  return Array.from({ length: rows }, () => new Float32Array(columns));
}

export function widthOf(matrix: Matrix): number {
  return matrix[0]?.length ?? 0;
}

/** The rows, each less the mean row. */
export function centred(matrix: Matrix): Matrix {
  const mean = new Float32Array(widthOf(matrix));
  for (const row of matrix) add(mean, row, 1 / matrix.length);
  return matrix.map((row) => row.map((value, index) => value - (mean[index] as number)));
}

/** AB */
export function product(a: Matrix, b: Matrix): Matrix {
  return a.map((row) => {
    const sum = new Float32Array(widthOf(b));
    for (const [index, other] of b.entries()) add(sum, other, row[index]);
    return sum;
  });
}

/** AᵀB, with `diagonal` added along the diagonal. */
export function crossProduct(a: Matrix, b: Matrix, diagonal = 0): Matrix {
  const result = zeros(widthOf(a), widthOf(b));
  for (const [index, sum] of result.entries()) sum[index] = diagonal;
  for (const [row, other] of b.entries()) {
    for (const [index, sum] of result.entries()) add(sum, other, a[row]?.[index]);
  }
  return result;
}

/** The X for which AX = B, where A is positive definite. Both are overwritten. */
export function solve(a: Matrix, b: Matrix): Matrix {
  for (const [pivot, left] of a.entries()) {
    const right = b[pivot] as Float32Array;
    for (const [index, row] of a.entries()) {
      // The pivot's own row is scaled to 1; every other is brought to 0.
      const times = (Number(index === pivot) - (row[pivot] as number)) / (left[pivot] as number);
      add(row, left, times);
      add(b[index] as Float32Array, right, times);
    }
  }
  return b;
}

/** The leading eigenvectors of a symmetric matrix, by power iteration. */
export function leadingAxes(matrix: Matrix, count: number, random: Random): { axis: Float32Array; value: number }[] {
  const apply = (vector: Float32Array): Float32Array => Float32Array.from(matrix, (row) => dot(row, vector));
  const found: { axis: Float32Array; value: number }[] = [];
  while (found.length < count) {
    let axis: Float32Array = Float32Array.from(matrix, () => random() - 0.5);
    for (let step = 0; step < POWER_STEPS; step++) {
      axis = apply(axis);
      for (const earlier of found) add(axis, earlier.axis, -dot(axis, earlier.axis));
      toUnit(axis);
    }
    found.push({ axis, value: dot(axis, apply(axis)) });
  }
  return found;
}
