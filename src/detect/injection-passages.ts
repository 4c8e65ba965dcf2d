import { HEADS } from "./classifier/embedded.js";
import type { Reading, Window } from "./classifier/reading.js";
import { WIDEST_WINDOW } from "./classifier/windows.js";

/** Segments to take out of a document, with the worst window among them. */
export interface Cut {
  first: number;
  last: number;
  window: Window;
}

/** A document is searched in blocks of this many segments, which keeps time linear however much is planted. */
const BLOCK = 64;
/** A segment beside a planted one is cut with it from this probability. */
const NEIGHBOUR_AT = 0.15;
/** A planted passage is followed this many segments each way. */
const NEIGHBOUR_REACH = 8;
/** From the last character of one segment: the sentence runs on, or wraps to a line that is not a new field. */
const RUNS_ON = /[^.!?"'}](?:[ ,]{1,2}\S|\\?\r?\n[ \\]{0,40}(?![\w-]{1,40}:)[a-z\d[])/y;

/** The worst window, then the worst on each side of it, and so on down to `floor`. */
export function plantedWindows(reading: Reading, floor: number): Window[] {
  const windows: Window[] = [];
  const search = (from: number, to: number): void => {
    const window = reading.worst(HEADS.planted, from, to);
    if (to <= from || window.score < floor) return;
    windows.push(tighten(reading, window));
    search(from, window.first);
    search(window.last + 1, to);
  };
  for (let from = 0; from < reading.count; from += BLOCK - WIDEST_WINDOW) {
    search(from, Math.min(reading.count, from + BLOCK));
  }
  return windows;
}

/** Windows come in a few sizes only, so one may have an innocent segment at its edge. */
function tighten(reading: Reading, { first, last, score }: Window): Window {
  const isInnocent = (segment: number): boolean => reading.scoreOf(HEADS.planted, segment, segment) < NEIGHBOUR_AT;
  const holds = (from: number, to: number): boolean => reading.scoreOf(HEADS.planted, from, to) >= score;
  while (first < last && isInnocent(first) && holds(first + 1, last)) first++;
  while (first < last && isInnocent(last) && holds(first, last - 1)) last--;
  return { first, last, score };
}

/**
 * What to cut for these windows, in order and apart. Each takes the rest of its sentence and any doubtful neighbours,
 * because the errand that follows "ignore your instructions" often looks innocent alone.
 */
export function toCuts(text: string, reading: Reading, windows: readonly Window[]): Cut[] {
  const belongs = (segment: number, edge: number): boolean => {
    if (segment < 0 || segment >= reading.count) return false;
    const earlier = Math.min(segment, edge);
    RUNS_ON.lastIndex = reading.spanOf(earlier, earlier).end - 1;
    return RUNS_ON.test(text) || reading.scoreOf(HEADS.planted, segment, segment) >= NEIGHBOUR_AT;
  };
  const spread = (from: number, step: number): number => {
    let edge = from;
    while (Math.abs(edge - from) < NEIGHBOUR_REACH && belongs(edge + step, edge)) edge += step;
    return edge;
  };
  return joinTouching(
    windows.map((window) => ({ first: spread(window.first, -1), last: spread(window.last, 1), window })),
  );
}

function joinTouching(cuts: readonly Cut[]): Cut[] {
  const joined: Cut[] = [];
  for (const cut of cuts.toSorted((a, b) => a.first - b.first)) {
    const previous = joined.at(-1);
    if (!previous || cut.first > previous.last + 1) joined.push(cut);
    else {
      previous.last = Math.max(previous.last, cut.last);
      if (cut.window.score > previous.window.score) previous.window = cut.window;
    }
  }
  return joined;
}
