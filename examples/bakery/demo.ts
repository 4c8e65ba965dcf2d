import { modelFromEnv } from "banister";
import { chatInTerminal } from "./chat.js";
import { standIn } from "./stand-in.js";
import { tour } from "./tour.js";

interface DemoFlags {
  chat?: boolean;
  desk?: boolean;
  port: number;
  store: string;
}

/** `banister demo`. */
export async function runDemo({ chat, desk, port, store }: DemoFlags): Promise<void> {
  const configured = modelFromEnv();
  console.log(
    configured
      ? `The bakery bot, behind Banister, with the model ${configured.name}.`
      : "The bakery bot, behind Banister. No model is configured, so a scripted stand-in plays it and obeys whatever it reads.\n" +
          "To use a real one, set BANISTER_MODEL to openai:<model>, anthropic:<model> or ollama:<model>.",
  );
  const model = configured ?? standIn();
  if (desk) await (await import("./desk.js")).openDesk(model, store, port);
  else await (chat ? chatInTerminal : tour)(model, store);
}
