import { modelFromEnv } from "banister";
import { chatInTerminal } from "./chat.js";
import { standIn } from "./stand-in.js";
import { tour } from "./tour.js";

interface DemoFlags {
  chat?: boolean;
  store: string;
}

/** `banister demo`. */
export async function runDemo({ chat, store }: DemoFlags): Promise<void> {
  const configured = modelFromEnv();
  console.log(
    configured
      ? `The bakery bot, behind Banister, with the model ${configured.name}.`
      : "The bakery bot, behind Banister. No model is configured, so a scripted stand-in plays it and obeys whatever it reads.\n" +
          "To use a real one, set BANISTER_MODEL to openai:<model>, anthropic:<model> or ollama:<model>.",
  );
  await (chat ? chatInTerminal : tour)(configured ?? standIn(), store);
}
