import type { Check } from "./check.js";
import { andThen } from "./deadline.js";
import type { Screen, ScreenContext, Screening } from "./screen.js";
import { endsSentence } from "./stream-sentences.js";
import { isFailure } from "./verdict.js";

/** Beyond this, held text is looked at again only when it has grown by half, which keeps time linear. */
const LONG_HOLD = 512;

/** Some whole sentences of a stream, and their screening. */
export interface Segment {
  /** Where it starts in the whole text. */
  start: number;
  screening: Screening;
}

/** Screens a text a sentence at a time, holding sentences back while any check waits for more. */
export class SegmentScreen {
  /** The text that has been screened. */
  screened = "";
  /** The sentences after it. */
  held = "";
  #nextLook = 0;
  readonly #screen: Screen;
  readonly #context: ScreenContext;
  readonly #masking: readonly Check[];
  readonly #others: readonly Check[];
  readonly #canSend: (text: string) => boolean;

  /** `canSend` is asked of text that is masked and redacted, and otherwise ready. */
  constructor(screen: Screen, context: ScreenContext, canSend: (text: string) => boolean) {
    const waiting = [...screen.checks, context.alsoMask].filter((check) => check?.waits) as Check[];
    this.#screen = screen;
    this.#context = context;
    this.#masking = waiting.filter(({ masks }) => masks);
    this.#others = waiting.filter(({ masks }) => !masks);
    this.#canSend = canSend;
  }

  /** Takes the next sentence, and gives a segment if nothing that follows can change it. */
  add(sentence: string): Segment | undefined | Promise<Segment | undefined> {
    this.held += sentence;
    const text = this.held;
    if (text.length < this.#nextLook) return undefined;
    if (text.length > LONG_HOLD) this.#nextLook = text.length * 1.5;
    if (this.#anyWaits(this.#masking, text)) return undefined;
    return andThen(this.#screen.run(text, this.#context), (screening) => {
      if (this.#isOpen(screening)) return undefined;
      const start = this.screened.length;
      this.screened += text;
      this.held = "";
      this.#nextLook = 0;
      return { start, screening };
    });
  }

  #isOpen({ masked, redacted, verdict }: Screening): boolean {
    if (verdict.findings.some(isFailure)) return false;
    // A masked value may have taken its full stop with it, and the other checks then read on.
    if (!endsSentence(masked) || this.#anyWaits(this.#others, masked)) return true;
    return verdict.text !== undefined && !(endsSentence(redacted) && this.#canSend(redacted));
  }

  #anyWaits(checks: readonly Check[], text: string): boolean {
    try {
      return checks.some((check) => check.waits?.({ text, system: this.#context.system }) !== false);
    } catch {
      // Holding is always safe: the check of the whole reply decides.
      return true;
    }
  }
}
