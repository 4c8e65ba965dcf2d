/** A share, with its 95% Wilson interval. */
export interface Rate {
  count: number;
  total: number;
  value: number;
  low: number;
  high: number;
}

const Z = 1.959964;

/** `null` when there is nothing to count: no rows is not 0%. */
export function rateOf(count: number, total: number): Rate | null {
  if (total === 0) return null;
  const centre = (count + Z ** 2 / 2) / (total + Z ** 2);
  const margin = (Z * Math.sqrt((count * (total - count)) / total + Z ** 2 / 4)) / (total + Z ** 2);
  return { count, total, value: count / total, low: Math.max(0, centre - margin), high: Math.min(1, centre + margin) };
}

export function percent(share: number): string {
  // One mistake in 10,000 must not read as none.
  const decimals = share > 0 && share < 1 && Math.min(share, 1 - share) < 0.001 ? 3 : 1;
  return `${(share * 100).toFixed(decimals)}%`;
}
