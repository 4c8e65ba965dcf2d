import { createHash, type Hash, randomBytes } from "node:crypto";
import type { Entry } from "../adapters/history-entries.js";
import type { Part } from "../adapters/wire/format.js";
import type { Runtime } from "../guard/runtime.js";
import { preparedQuery, preparedWrite } from "../store/prepared.js";
import type { Store } from "../store/store.js";

const OWN_CALL_ID = /^bn_([\da-f]{24})_[\w-]{10}$/;
const PREFIX = "gw-";
const TOKEN_BYTES = 12;

const leaveBookmark = preparedWrite((db, { id, bookmark }: { id: string; bookmark: string }) =>
  db.updateTable("banister_conversations").set({ bookmark }).where("id", "=", id),
);
/** A history may be a retry of the last request, or follow its reply. */
const takeBookmark = preparedQuery((db, { retried, followed }: { retried: string; followed: string }) => {
  const bookmarks = [retried, followed];
  const marked = db.selectFrom("banister_conversations").select("id").where("bookmark", "in", bookmarks).limit(1);
  return db
    .updateTable("banister_conversations")
    .set({ bookmark: null })
    .where("id", "=", marked)
    .where("bookmark", "in", bookmarks)
    .returning("id");
});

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
  readonly #history: Hash;

  private constructor(store: Store, owner: string, history: Hash, id: string) {
    this.id = id;
    this.#store = store;
    this.#owner = owner;
    this.#history = history;
  }

  /** `owner` names the key and the user. Call it before the entries are rewritten. */
  static find(runtime: Runtime, owner: string, entries: readonly Entry[]): Promise<Thread> {
    return runtime.use(async ({ store }) => {
      const replied = entries.findLastIndex(({ kind }) => kind === "assistant") + 1;
      const untilReply = createHash("sha256").update(transcriptOf(entries.slice(0, replied)));
      const history = untilReply.copy().update(transcriptOf(entries.slice(replied)));
      const idOf = (token: string): string => `${PREFIX}${token}-${store.keys.sign("owner", owner).slice(0, 12)}`;
      const bookmarked = async (): Promise<string | undefined> => {
        if (replied === 0) return undefined;
        const bookmarks = {
          retried: bookmarkOf(store, owner, history),
          followed: bookmarkOf(store, owner, untilReply),
        };
        return (await store.run("write", (db) => takeBookmark(db, bookmarks)))[0]?.id;
      };
      const token = tokenOf(entries);
      const id = token ? idOf(token) : await bookmarked();
      return new Thread(store, owner, history, id ?? idOf(randomBytes(TOKEN_BYTES).toString("hex")));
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
    const bookmark = bookmarkOf(this.#store, this.#owner, this.#history.copy().update(transcriptOf(said)));
    await this.#store.run("write", (db) => leaveBookmark(db, { id: this.id, bookmark }));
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

function bookmarkOf({ keys }: Store, owner: string, history: Hash): string {
  return keys.sign("bookmark", owner, history.copy().digest("hex"));
}

/**
 * A history as far as it tells conversations apart; that of two stretches is that of each, joined. Clients trim replies,
 * join their blocks, leave reasoning out and vary their metadata, so none of that counts.
 */
function transcriptOf(entries: readonly Entry[]): string {
  let transcript = "";
  for (const entry of entries) {
    if (entry.kind === "reasoning" || entry.kind === "media" || entry.kind === "setting") continue;
    if (entry.kind === "assistant") transcript += entry.text.replace(/\s+/g, "");
    else {
      const text = "text" in entry ? entry.text : JSON.stringify(entry);
      // A reply has no white space left, so it cannot pass for this heading.
      transcript += `\n${entry.kind} ${"id" in entry ? entry.id : ""} ${text.length}\n${text}`;
    }
  }
  return transcript;
}
