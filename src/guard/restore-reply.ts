import { mergeSpans, type Span } from "../core/edits.js";
import type { Vault, VaultEntry } from "../core/vault.js";
import { findLinks } from "../detect/links.js";

const URL_LIKE = /\/\/|\.[a-z]{2,}[/?#:]|\]\.[a-z\d]|^www\./i;

/** Gives the user their own values back, and other people's of the `reveal` kinds. Never secrets, never in a URL. */
export function restoreReply(text: string, vault: Vault, reveal: readonly string[]): string {
  const mayShow = ({ secret, exposure, kind }: VaultEntry): boolean =>
    !secret && (exposure === "user" || (exposure === "model" && reveal.includes(kind)));
  let addresses: Span[] | undefined;
  let next = 0;
  return vault.restore(text, (entry, offset) => {
    if (!mayShow(entry)) return false;
    addresses ??= findAddresses(text);
    while ((addresses[next]?.end ?? Infinity) <= offset) next++;
    return (addresses[next]?.start ?? Infinity) >= offset + entry.placeholder.length;
  });
}

/** Links, and any word that would become one once its placeholder was restored. */
function findAddresses(text: string): Span[] {
  const words = [...text.matchAll(/\S+/g)].filter(([word]) => URL_LIKE.test(word));
  return mergeSpans([
    ...findLinks(text),
    ...words.map(({ 0: word, index }) => ({ start: index + addressStart(word), end: index + word.length })),
  ]);
}

/** In compact JSON, the fields before an address are no part of it. Those after it may be taken for its path. */
function addressStart(word: string): number {
  return word.lastIndexOf('","', word.search(URL_LIKE)) + 1;
}
