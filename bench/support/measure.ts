export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

/** The CPU time of this process, in milliseconds: unlike the clock, it leaves out time given to other programs. */
export async function cpuMs(work: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/**
 * Each side's median over `rounds`, after a third as many to warm up. In a round the sides take turns on one input, so
 * that other work on the machine falls on all alike. The order turns round, so that none always inherits the garbage.
 */
export async function takeTurns<Input>(
  rounds: number,
  nextInput: () => Input,
  sides: readonly ((input: Input) => Promise<number>)[],
): Promise<number[]> {
  const readings = sides.map((): number[] => []);
  for (let round = -Math.ceil(rounds / 3); round < rounds; round++) {
    const input = nextInput();
    const order = [...sides.entries()];
    for (const [index, side] of round % 2 === 0 ? order : order.reverse()) {
      const reading = await side(input);
      if (round >= 0) readings[index]?.push(reading);
    }
  }
  return readings.map(median);
}

/** Works through `items` with `atOnce` workers. */
export async function workThrough<Item>(
  items: readonly Item[],
  atOnce: number,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const waiting = items.values();
  const worker = async (): Promise<void> => {
    for (const item of waiting) await work(item);
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
}
