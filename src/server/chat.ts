import { LRUCache } from "lru-cache";
import { z } from "zod";
import { type Endpoint, endpoint } from "./api/endpoint.js";

export interface ChatLine {
  text: string;
  /** A `note` is drawn as an aside, not as the agent's words. Default `reply`. */
  kind?: "reply" | "note" | "user";
}

/** Puts a chat pane beside the queue, in which an admin plays the customer. */
export interface ChatOptions {
  title?: string;
  /** Whom the pane speaks as. Default `guest`. */
  user?: string;
  /** Messages offered with one click. */
  suggestions?: readonly string[];
  /** Runs your agent on one message. */
  send(message: { conversation: string; user: string; text: string }): Promise<{ lines: ChatLine[] }>;
}

const MOST_CHATS = 200;
const MOST_LINES = 500;

/** The chat pane's transcripts. They hold what the customer saw, unmasked, so they stay in this process's memory. */
export class ChatPane {
  readonly #options: ChatOptions;
  readonly #transcripts = new LRUCache<string, ChatLine[]>({ max: MOST_CHATS });

  constructor(options: ChatOptions) {
    this.#options = options;
  }

  /** Adds to a conversation that the pane started, and ignores any other. */
  tell(conversation: string, ...lines: ChatLine[]): void {
    const transcript = this.#transcripts.get(conversation);
    if (transcript) this.#transcripts.set(conversation, [...transcript, ...lines].slice(-MOST_LINES));
  }

  endpoints(): Endpoint[] {
    const line = z.object({ text: z.string(), kind: z.enum(["reply", "note", "user"]).optional() });
    const shared = {
      path: "/v1/pane/:conversation",
      needs: "administer",
      params: z.object({ conversation: z.string().regex(/^chat-\w{1,40}$/) }),
      reply: z.object({ lines: z.array(line) }),
    } as const;
    const transcriptOf = (conversation: string): ChatLine[] => this.#transcripts.get(conversation) ?? [];
    return [
      endpoint({
        ...shared,
        id: "readPane",
        method: "get",
        summary: "The chat pane's transcript.",
        handle: async ({ params }) => ({ lines: transcriptOf(params.conversation) }),
      }),
      endpoint({
        ...shared,
        id: "sendFromPane",
        method: "post",
        summary: "Send a message from the chat pane.",
        body: z.strictObject({ text: z.string().trim().min(1).max(10_000) }),
        handle: async ({ params: { conversation }, body: { text } }) => {
          this.#transcripts.set(conversation, [...transcriptOf(conversation), { kind: "user", text }]);
          const { lines } = await this.#options.send({ conversation, user: this.#options.user ?? "guest", text });
          this.tell(conversation, ...lines);
          return { lines: transcriptOf(conversation) };
        },
      }),
    ];
  }
}
