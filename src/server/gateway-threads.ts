import { randomBytes } from "node:crypto";
import type { Entry } from "../adapters/history.js";
import type { Part } from "../adapters/wire/format.js";
import type { Runtime } from "../guard/runtime.js";
import type { Store } from "../store/store.js";

const OWN_CALL_ID = /^bn_([\da-f]{24})_[\w-]{10}$/;
const PREFIX = "gw-";
const TOKEN_BYTES = 12;

/** A history as far as it tells conversations apart. */
type Transcript = [kind: string, text: string][];

/**
 * The conversation of a client that names none, recognised by the history that it sends.
 *
 * Within a turn, a released call's id holds the conversation's random token. Otherwise the history is looked up by the
 * bookmark that its last reply left. Two people can have the very same history, so a bookmark is taken, never shared:
 * each gets a conversation that holds nothing but that history. Any other history starts a new conversation.
 */
export class Thread {
  readonly id: string;
  readonly #store: Store;
  readonly #owner: string;
  readonly #transcript: Transcript;

  private constructor(store: Store, owner: string, transcript: Transcript, id: string) {
    this.id = id;
    this.#store = store;
    this.#owner = owner;
    this.#transcript = transcript;
  }

  /** `owner` names the key and the user. Call it before the entries are rewritten. */
  static find(runtime: Runtime, owner: string, entries: readonly Entry[]): Promise<Thread> {
    return runtime.use(async ({ store }) => {
      const transcript = transcriptOf(entries);
      const idOf = (token: string): string => `${PREFIX}${token}-${store.keys.sign("owner", owner).slice(0, 12)}`;
      const token = tokenOf(entries);
      const id = token ? idOf(token) : await takeBookmark(store, owner, transcript);
      return new Thread(store, owner, transcript, id ?? idOf(randomBytes(TOKEN_BYTES).toString("hex")));
    });
  }

  /** The same for the same id of the model's, so that a replayed call is still known for one. */
  readonly nameCall = (id: string): string => {
    const token = this.id.slice(PREFIX.length, PREFIX.length + TOKEN_BYTES * 2);
    return `bn_${token}_${this.#store.keys.sign("call id", id).slice(0, 10)}`;
  };

  /** Leaves the bookmark for the next request. After a failure there are no parts, and it is left for the retry. */
  readonly mark = async (parts: readonly Part[] = []): Promise<void> => {
    // The call's id will lead this client back, so a bookmark could only lead someone else here.
    if (parts.some(({ kind }) => kind === "call")) return;
    const said = parts.flatMap((part): Entry[] =>
      part.kind === "text" || part.kind === "refusal" ? [{ kind: "assistant", text: part.text }] : [],
    );
    const bookmark = bookmarkOf(this.#store, this.#owner, transcriptOf(said, this.#transcript));
    await this.#store.run("write", (db) =>
      db.updateTable("banister_conversations").set({ bookmark }).where("id", "=", this.id).execute(),
    );
  };
}

/** Calls of earlier turns do not count: a shared chat or a stock example shows the same ones to many people. */
function tokenOf(entries: readonly Entry[]): string | undefined {
  const asked = entries.findLastIndex(({ kind }) => kind === "user");
  const replied = entries.findLastIndex(({ kind }, index) => kind === "assistant" && index < asked);
  return entries
    .slice(replied + 1)
    .map((entry) => (entry.kind === "call" ? OWN_CALL_ID.exec(entry.id)?.[1] : undefined))
    .findLast(Boolean);
}

async function takeBookmark(store: Store, owner: string, transcript: Transcript): Promise<string | undefined> {
  const replied = transcript.findLastIndex(([kind]) => kind === "assistant") + 1;
  if (replied === 0) return undefined;
  const bookmarks = [transcript, transcript.slice(0, replied)].map((history) => bookmarkOf(store, owner, history));
  const taken = await store.run("write", (db) => {
    const marked = db.selectFrom("banister_conversations").select("id").where("bookmark", "in", bookmarks).limit(1);
    return db
      .updateTable("banister_conversations")
      .set({ bookmark: null })
      .where("id", "=", marked)
      .where("bookmark", "in", bookmarks)
      .returning("id")
      .executeTakeFirst();
  });
  return taken?.id;
}

function bookmarkOf({ keys }: Store, owner: string, transcript: Transcript): string {
  return keys.sign("bookmark", owner, JSON.stringify(transcript));
}

/** Clients trim replies, join their blocks, leave reasoning out and vary their metadata, so none of that counts. */
function transcriptOf(entries: readonly Entry[], before: Transcript = []): Transcript {
  const transcript = [...before];
  for (const entry of entries) {
    if (entry.kind === "reasoning" || entry.kind === "media" || entry.kind === "setting") continue;
    if (entry.kind === "assistant") {
      const earlier = transcript.at(-1)?.[0] === "assistant" ? transcript.pop()?.[1] : "";
      transcript.push([entry.kind, earlier + entry.text.replace(/\s+/g, "")]);
    } else transcript.push([entry.kind, JSON.stringify(entry)]);
  }
  return transcript;
}
