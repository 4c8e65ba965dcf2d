import { availableParallelism } from "node:os";
import { posix } from "node:path";
import { GuardError, messageOf } from "../../core/errors.js";
import type { ModelFiles } from "./jobs.js";

// The few parts of @huggingface/transformers used here. It is an optional peer, so its own types may be absent.
interface Tensor {
  data: Float32Array;
  dims: number[];
}

export interface Tokens {
  input_ids: number[];
  token_type_ids?: number[];
}

interface Tokenizer {
  (text: string, options: { text_pair?: string; add_special_tokens?: boolean; return_tensor: false }): Tokens;
  model_max_length: number;
  all_special_tokens: string[];
}

interface Network {
  (inputs: Record<string, Tensor>): Promise<{ logits?: Tensor; last_hidden_state?: Tensor }>;
  config: { id2label?: Record<string, string>; problem_type?: string; max_position_embeddings?: number };
}

type Head = "AutoModel" | "AutoModelForSequenceClassification" | "AutoModelForTokenClassification";

type Transformers = Record<Head, { from_pretrained(source: string, options: object): Promise<Network> }> & {
  AutoTokenizer: { from_pretrained(source: string): Promise<Tokenizer> };
  Tensor: new (type: "int64", data: BigInt64Array, dims: number[]) => Tensor;
};

export interface LoadedModel {
  tokenizer: Tokenizer;
  config: Network["config"];
  /** The output for each token, or the one row of a classifier. */
  run(tokens: Tokens): Promise<Float32Array[]>;
}

const PEER = "@huggingface/transformers";
const loaded = new Map<string, Promise<LoadedModel>>();

/** Loads a model once. A load that failed is tried again next time. */
export function loadModel(files: ModelFiles, head: Head): Promise<LoadedModel> {
  const key = JSON.stringify([files, head]);
  const model = loaded.get(key) ?? load(files, head);
  loaded.set(key, model);
  model.catch(() => loaded.delete(key));
  return model;
}

async function importPeer(): Promise<Transformers> {
  try {
    return await import(PEER);
  } catch (error) {
    const absent = (error as { code?: string }).code === "ERR_MODULE_NOT_FOUND";
    throw new GuardError("MISSING_DEPENDENCY", {
      problem: `Local models need the package ${PEER}, which ${absent ? "is not installed" : `did not load: ${messageOf(error)}`}.`,
      nextStep: `Run \`ONNXRUNTIME_NODE_INSTALL=skip npm install ${PEER}\`.`,
    });
  }
}

async function load({ source, file }: ModelFiles, head: Head): Promise<LoadedModel> {
  const peer = await importPeer();
  const { dir, name } = posix.parse(file);
  const options = {
    subfolder: dir,
    model_file_name: name,
    // This adds no suffix to the file's name; the file itself decides the precision.
    dtype: "fp32",
    // One core is left for the event loop.
    session_options: { intraOpNumThreads: Math.min(4, Math.max(1, availableParallelism() - 1)) },
  };
  const parts = Promise.all([peer.AutoTokenizer.from_pretrained(source), peer[head].from_pretrained(source, options)]);
  const [tokenizer, network] = await parts.catch((error: unknown) => {
    throw new GuardError("MODEL_FAILED", {
      problem: `The model \`${source}\` did not load: ${messageOf(error).replace(/\.$/, "")}.`,
      nextStep: `Check that it has config.json, tokenizer.json, tokenizer_config.json and ${file}, or set \`file\`.`,
    });
  });
  const mostTokens = Math.min(tokenizer.model_max_length, network.config.max_position_embeddings ?? 512);
  const tensor = (ids: number[]): Tensor => new peer.Tensor("int64", BigInt64Array.from(ids, BigInt), [1, ids.length]);

  async function run({ input_ids, token_type_ids = input_ids.map(() => 0) }: Tokens): Promise<Float32Array[]> {
    if (input_ids.length > mostTokens) {
      throw new GuardError("LIMIT_EXCEEDED", {
        problem: `The text exceeds the context length of \`${source}\`, ${mostTokens} tokens.`,
        nextStep: "Send it in smaller windows.",
      });
    }
    const { logits, last_hidden_state } = await network({
      input_ids: tensor(input_ids),
      attention_mask: tensor(input_ids.map(() => 1)),
      token_type_ids: tensor(token_type_ids),
    });
    const output = head === "AutoModel" ? last_hidden_state : logits;
    if (!output?.data.every(Number.isFinite)) throw new Error("it is not a model for this task");
    const width = output.dims.at(-1) as number;
    return Array.from({ length: output.data.length / width }, (_, row) =>
      output.data.subarray(row * width, (row + 1) * width),
    );
  }

  return { tokenizer, config: network.config, run };
}
