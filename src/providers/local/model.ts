import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { Worker } from "node:worker_threads";
import { GuardError, invalidOption, messageOf } from "../../core/errors.js";
import { assertModelName } from "../endpoint.js";
import {
  BUSY,
  type Classification,
  EXITING,
  type JobResult,
  type ModelFiles,
  type TaggedWord,
  type Tasks,
} from "./jobs.js";

/** An ONNX model, run in this process by the optional peer `@huggingface/transformers`. */
export interface LocalModelOptions {
  /** A Hugging Face id, downloaded on first use, or a folder in the same layout. */
  model?: string;
  /** The ONNX file within the model. Default `onnx/model_quantized.onnx`. */
  file?: string;
}

export const LOCAL_MODEL_KEYS = ["model", "file"] as const;

/** Long enough for a first call to download the model. */
export const LOCAL_TIMEOUT_MS = 60_000;

const EXIT_WAIT_MS = 5000;

export interface LocalModel {
  name: string;
  classify(text: string, pair?: string): Promise<Classification>;
  embed(text: string): Promise<Float32Array>;
  tag(text: string): Promise<TaggedWord[]>;
}

/** Names a model. Nothing is loaded until it is first used. */
export function localModel(
  owner: string,
  { model, file = "onnx/model_quantized.onnx" }: LocalModelOptions,
): LocalModel {
  assertModelName(owner, model);
  if (typeof file !== "string" || !file.endsWith(".onnx")) {
    throw invalidOption(`The \`file\` of ${owner} must end in .onnx.`, "Try `onnx/model.onnx`.");
  }
  const isFolder = existsSync(resolve(model, "config.json"));
  if (!isFolder && (isAbsolute(model) || model.startsWith("."))) {
    throw invalidOption(
      `The model folder ${model} has no config.json.`,
      "Give the folder that holds it, or a Hugging Face id.",
    );
  }
  const files: ModelFiles = { source: isFolder ? resolve(model) : model, file };
  return {
    name: model,
    classify: (text, pair) => submit("classify", files, text, pair),
    embed: (text) => submit("embed", files, text),
    tag: (text) => submit("tag", files, text),
  };
}

// One worker serves every model: the ONNX runtime is not safe to load in several threads of a process.
let worker: Worker | undefined;
let lastId = 0;
const waiting = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();

function submit<Task extends keyof Tasks>(task: Task, ...args: Parameters<Tasks[Task]>): ReturnType<Tasks[Task]> {
  return new Promise((resolve, reject) => {
    worker ??= startWorker();
    waiting.set(++lastId, { resolve, reject });
    worker.ref();
    worker.postMessage({ id: lastId, task, args });
  }) as ReturnType<Tasks[Task]>;
}

function startWorker(): Worker {
  // Set here because native code reads the process's environment, and a worker's `process.env` is only a copy.
  process.env.ORT_DISABLE_TELEMETRY = "1";
  const shared = new Int32Array(new SharedArrayBuffer(8));
  const started = spawn(shared);
  // Stopping a thread inside the ONNX runtime aborts the process, so `process.exit` waits for the job in hand.
  const finishJobs = (): void => {
    Atomics.store(shared, EXITING, 1);
    for (let busy = Atomics.load(shared, BUSY); busy > 0; busy = Atomics.load(shared, BUSY)) {
      if (Atomics.wait(shared, BUSY, busy, EXIT_WAIT_MS) === "timed-out") return;
    }
  };
  process.once("exit", finishJobs);
  let crash: unknown = "it exited";
  started.on("message", (result: JobResult) => {
    const job = waiting.get(result.id);
    waiting.delete(result.id);
    // An idle worker must not keep the process alive.
    if (waiting.size === 0) started.unref();
    if ("error" in result) job?.reject(new GuardError(result.error.code, result.error));
    else job?.resolve(result.value);
  });
  started.on("error", (error) => {
    crash = error;
  });
  started.on("exit", () => {
    worker = undefined;
    process.off("exit", finishJobs);
    const problem = `The thread that runs local models stopped: ${messageOf(crash)}.`;
    for (const job of waiting.values()) job.reject(new GuardError("MODEL_FAILED", { problem, nextStep: "Try again." }));
    waiting.clear();
  });
  return started;
}

function spawn(workerData: Int32Array): Worker {
  const threads = process.getBuiltinModule("node:worker_threads");
  // Inherited flags such as `--input-type` would stop the worker from starting.
  const options = { execArgv: [], workerData };
  if (!import.meta.url.endsWith(".ts")) return new threads.Worker(new URL("worker.js", import.meta.url), options);
  // Run from source, a worker does not inherit the TypeScript loader.
  const [loader, entry] = [import.meta.resolve("tsx/esm/api"), new URL("worker.ts", import.meta.url).href];
  const bootstrap = `import(${JSON.stringify(loader)}).then((tsx) => (tsx.register(), import(${JSON.stringify(entry)})));`;
  return new threads.Worker(bootstrap, { ...options, eval: true });
}
