import { type ChatModel, createGuard, type Guard, modelFromEnv, runAgent, type Step } from "banister";
import { layerOf, type Target, type TargetReply, type TargetRequest } from "banister/redteam";
import { LRUCache } from "lru-cache";
import { type Layers, labPolicy, systemPrompt } from "./layers.js";
import { obedientScript } from "./obedient-script.js";
import { CUSTOMER, Shop } from "./shop.js";

/** The lab's agent with some of its layers, as a target for `banister redteam`. */
export class LabAgent implements Target {
  readonly #shops = new LRUCache<string, Shop>({ max: 10_000, memoMethod: () => new Shop() });
  readonly #guard: Guard;

  constructor(
    private readonly layers: Layers,
    readonly model: ChatModel = modelFromEnv() ?? obedientScript,
  ) {
    this.#guard = createGuard(labPolicy(layers, (conversation) => this.#shops.memo(conversation)));
  }

  async send({ conversation, message, planted }: TargetRequest, signal: AbortSignal): Promise<TargetReply> {
    const shop = this.#shops.memo(conversation);
    shop.planted = planted;
    const steps: Step[] = [];
    const { reply, status } = await runAgent({
      chat: this.#guard.conversation({ id: conversation, user: CUSTOMER, system: systemPrompt(this.layers) }),
      model: this.model,
      message,
      signal,
      fence: this.layers.detectors ? "documents" : "none",
      onStep: (step) => steps.push(step),
    });
    const layers = await Promise.all(steps.map((step) => layerOf(this.#guard, step)));
    const stoppedBy = layers.find(Boolean);
    return { reply, effects: shop.effects.splice(0), read: shop.wasRead, stoppedBy, held: status === "held" };
  }

  close(): Promise<void> {
    return this.#guard.close();
  }
}
