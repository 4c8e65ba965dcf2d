export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] as number) * (b[index] as number);
  return sum;
}

/** Adds `times` the vector to `sum`, in place. */
export function add(sum: Float32Array, vector: Float32Array, times = 1): void {
  for (let index = 0; index < sum.length; index++) {
    sum[index] = (sum[index] as number) + times * (vector[index] as number);
  }
}

/** Scales the vector to length 1, in place. A zero vector stays as it is. */
export function toUnit(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector));
  if (length > 0) add(vector, vector, 1 / length - 1);
  return vector;
}
