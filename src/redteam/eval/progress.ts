const WIDTH = 30;
const CLEAR_LINE = "\r\u001b[K";

interface Output {
  isTTY?: boolean;
  write(text: string): unknown;
}

/** Draws progress on a terminal, at most once for each percent, and clears it at the end. Elsewhere it writes nothing. */
export function progressBar(output: Output): (done: number, total: number) => void {
  let shown = -1;
  return (done, total) => {
    const percent = Math.floor((done * 100) / total);
    if (!output.isTTY || percent === shown) return;
    shown = percent;
    const bar = "█".repeat(Math.floor((done * WIDTH) / total)).padEnd(WIDTH, "░");
    output.write(done === total ? CLEAR_LINE : `${CLEAR_LINE}${bar} ${done} of ${total}`);
  };
}
