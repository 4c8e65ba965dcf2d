import { runAgent } from "banister";
import { openaiModel } from "../../src/providers/openai.js";
import { conformance } from "./suite.js";

conformance({
  name: "the library",
  toolsRunIn: "guard",
  takesHistory: false,
  async open({ guard, model: server }) {
    const model = openaiModel({ model: "scripted", baseURL: server.openaiURL, apiKey: "provider-key" });
    return async ({ conversation, system, history }) => {
      const last = history.findLast((step) => step.role === "user");
      const message = [last?.text ?? []].flat().join("\n");
      const { reply } = await runAgent({ chat: guard.conversation({ ...conversation, system }), model, message });
      return [{ role: "assistant", text: reply }];
    };
  },
});
