import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const TEACHER = "Xenova/all-MiniLM-L6-v2";
const WIDTH = 384;
const BATCH = 64;
const PEER = "@huggingface/transformers";
const CACHE = join(tmpdir(), "banister-scope-teacher");

interface Extractor {
  (texts: string[], options: { pooling: "mean"; normalize: true }): Promise<{ data: Float32Array }>;
  tokenizer: { get_vocab(): Map<string, number> };
}

/** The sentence encoder that the table imitates. */
export interface Teacher {
  /** Its word pieces, the most frequent first. */
  pieces: string[];
  /** Unit vectors. They are kept in the temporary folder, so a second run takes seconds. */
  embed(texts: readonly string[]): Promise<Float32Array[]>;
}

export async function loadTeacher(): Promise<Teacher> {
  const { pipeline } = await import(PEER);
  const options = { dtype: "fp32", session_options: { intraOpNumThreads: 1 } };
  const extract: Extractor = await pipeline("feature-extraction", TEACHER, options);

  async function compute(texts: readonly string[]): Promise<Float32Array> {
    const vectors = new Float32Array(texts.length * WIDTH);
    // Texts of like length waste the least on padding.
    const queue = texts.map((text, row) => ({ text, row })).sort((a, b) => a.text.length - b.text.length);
    for (let start = 0; start < queue.length; start += BATCH) {
      const batch = queue.slice(start, start + BATCH);
      const { data } = await extract(
        batch.map(({ text }) => text),
        { pooling: "mean", normalize: true },
      );
      for (const [index, { row }] of batch.entries()) {
        vectors.set(data.subarray(index * WIDTH, (index + 1) * WIDTH), row * WIDTH);
      }
    }
    return vectors;
  }

  return {
    pieces: [...extract.tokenizer.get_vocab()].sort((a, b) => a[1] - b[1]).map(([piece]) => piece),
    async embed(texts) {
      const path = join(
        CACHE,
        createHash("sha256")
          .update(JSON.stringify([TEACHER, texts]))
          .digest("hex"),
      );
      mkdirSync(CACHE, { recursive: true });
      if (!existsSync(path)) writeFileSync(path, await compute(texts));
      const vectors = new Float32Array(new Uint8Array(readFileSync(path)).buffer);
      return texts.map((_, row) => vectors.subarray(row * WIDTH, (row + 1) * WIDTH));
    },
  };
}
