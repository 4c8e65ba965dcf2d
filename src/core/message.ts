import type { Json } from "./json.js";
import type { Finding } from "./verdict.js";

/** One step of a conversation. Its text is always masked. */
export interface Message {
  /** A `notice` is Banister telling the model of a wait or a decision; a `reviewer` writes to the user. */
  role: "user" | "assistant" | "document" | "tool" | "notice" | "reviewer";
  text: string;
  /** Milliseconds since the epoch. */
  at: number;
  /** What the checks found, with offsets into `text`. */
  findings?: Finding[];
  /** Refused, so shown to reviewers but never to the model. */
  withheld?: true;
  /** For `user`: a tool passed it to an agent of its own, so the model wrote it. */
  delegated?: true;
  /** For `tool`: the call that `text` answers. */
  call?: { id: string; tool: string; args: Json; status: string };
}
