import { z } from "zod";

// The part of NeMo Guardrails' configuration that Banister runs. Every other key is refused.

function unsupported(
  nextStep: string,
  accepts: (value: unknown) => boolean = (value) => !value,
): z.ZodOptional<z.ZodType> {
  return z.unknown().refine(accepts, { error: "is not supported.", params: { nextStep } }).optional();
}

function notEnabled(value: unknown): boolean {
  return !(value as { enabled?: boolean } | null)?.enabled;
}

/** YAML 1.1, which NeMo reads, has more words for true and false. */
const flag = z.preprocess(
  (value) => (typeof value === "string" && /^(yes|no|on|off)$/i.test(value) ? /^(yes|on)$/i.test(value) : value),
  z.boolean(),
);
const texts = z.array(z.string());
const positive = z.number().positive();
/** It tunes NeMo's own machinery and changes no decision here. */
const tuning = z.unknown().optional();

const model = z.strictObject({
  type: z.string(),
  engine: z.string(),
  model: z.string().nullish(),
  api_key_env_var: z.string().nullish(),
  mode: unsupported("Serve the model through a chat API.", (value) => value === "chat"),
  cache: tuning,
  parameters: z
    .strictObject({
      model: z.string(),
      model_name: z.string(),
      base_url: z.string(),
      openai_api_base: z.string(),
      api_key: z.string(),
      openai_api_key: z.string(),
      temperature: z.number(),
      max_tokens: positive,
      stop: texts,
      timeout: positive,
      max_retries: z.number(),
    })
    .partial()
    .nullish(),
});

const message = z.union([
  z.strictObject({ type: z.enum(["system", "user", "assistant", "bot"]), content: z.string() }),
  z.string().refine(() => false, {
    error: "is a template that builds messages, which is not supported.",
    params: { nextStep: "Write each message with a `type` and `content`." },
  }),
]);

const prompt = z.strictObject({
  task: z.string(),
  content: z.string().nullish(),
  messages: z.array(message).nullish(),
  models: texts.nullish(),
  output_parser: z.string().nullish(),
  max_length: positive.nullish(),
  max_tokens: positive.nullish(),
  mode: z.string().nullish(),
  stop: texts.nullish(),
});

const stage = z.strictObject({ flows: texts.nullish(), parallel: flag.optional() });

function bySide<T extends z.ZodType>(side: T): z.ZodType<Partial<Record<Side, z.infer<T>>>> {
  return z.strictObject({ input: side, output: side, retrieval: side }).partial() as never;
}

const RECOGNIZERS = "Extend this folder from a banister.yaml, and give the `pii` check `custom` kinds.";
const sensitiveData = z.strictObject({ entities: texts, mask_token: tuning, score_threshold: tuning });

const railSettings = z
  .strictObject({
    sensitive_data_detection: z
      .strictObject({
        input: sensitiveData,
        output: sensitiveData,
        retrieval: sensitiveData,
        recognizers: unsupported(RECOGNIZERS, (value) => !(value as unknown[] | null)?.length),
      })
      .partial(),
    regex_detection: bySide(z.strictObject({ patterns: texts, case_insensitive: flag.optional() })),
    jailbreak_detection: z
      .strictObject({
        server_endpoint: z.string(),
        nim_base_url: z.string(),
        nim_server_endpoint: z.string(),
        api_key: z.string(),
        api_key_env_var: z.string(),
        length_per_perplexity_threshold: positive,
        prefix_suffix_perplexity_threshold: positive,
        embedding: tuning,
      })
      .partial(),
    content_safety: z
      .strictObject({
        reasoning: z.strictObject({ enabled: flag }),
        multilingual: unsupported("Remove it, and define `bot refuse to respond`.", notEnabled),
      })
      .partial(),
    fact_checking: z.strictObject({ parameters: tuning, fallback_to_self_check: tuning }),
  })
  .partial();

const rails = z
  .strictObject({
    config: railSettings,
    input: stage.extend({ speculative_generation: tuning }).nullable(),
    output: stage.extend({ streaming: tuning }).nullable(),
    retrieval: stage.nullable(),
    tool_input: stage.nullable(),
    tool_result: stage.nullable(),
    tool_output: stage.nullable(),
    tool_call: stage.nullable(),
    actions: z.strictObject({ instant_actions: tuning }),
    dialog: z
      .strictObject({
        single_call: tuning,
        user_messages: z
          .strictObject({
            embeddings_only: flag,
            embeddings_only_similarity_threshold: tuning,
            embeddings_only_fallback_intent: unsupported("Use `stayOn` in a `topics` check.", (value) => !value),
          })
          .partial(),
      })
      .partial(),
  })
  .partial();

const IN_COLANG = "Write it in a .co file.";

export const nemoSchema = z
  .strictObject({
    colang_version: unsupported(
      "Banister runs the topic rails of Colang 1.0, and no Colang 2. Move the rails to `rails.input.flows` and a `topics` check.",
      (value) => Number(value) === 1,
    ),
    models: z.array(model).nullable(),
    instructions: z.array(z.strictObject({ type: z.literal("general"), content: z.string() })).nullable(),
    prompts: z.array(prompt).nullable(),
    rails: rails.nullable(),
    sample_conversation: z.string().nullable(),
    prompting_mode: z.string(),
    lowest_temperature: z.number(),
    streaming: tuning,
    passthrough: tuning,
    custom_data: tuning,
    core: tuning,
    knowledge_base: z.strictObject({ folder: z.literal("kb").optional(), embedding_search_provider: tuning }),
    user_messages: unsupported(IN_COLANG),
    bot_messages: unsupported(IN_COLANG),
    flows: unsupported(IN_COLANG),
    import_paths: unsupported("Copy those files in, or list both folders under `extends` in a banister.yaml."),
    actions_server_url: unsupported("Export the actions from actions.js in this folder."),
    enable_rails_exceptions: unsupported("Remove it: a refusal has `status` and `rail`."),
    enable_multi_step_generation: unsupported("Remove it."),
    tracing: unsupported("Remove it, and use Banister's audit log.", notEnabled),
    metrics: unsupported("Remove it, and use the /metrics of `banister serve`.", notEnabled),
  })
  .partial();

export type Side = "input" | "output" | "retrieval";
export type NemoData = z.infer<typeof nemoSchema>;
export type ModelData = z.infer<typeof model>;
export type PromptData = z.infer<typeof prompt>;
export type RailsData = z.infer<typeof rails>;
export type RailSettings = z.infer<typeof railSettings>;
