import { useSyncExternalStore } from "react";

/** The address after the `#`, as in `#/tickets/T-123`. */
export interface Route {
  page: string;
  id: string | undefined;
}

export function href(page: string, id?: string): string {
  return `#/${page}${id === undefined ? "" : `/${encodeURIComponent(id)}`}`;
}

export function go(page: string, id?: string): void {
  location.hash = href(page, id);
}

function subscribe(onChange: () => void): () => void {
  addEventListener("hashchange", onChange);
  return () => removeEventListener("hashchange", onChange);
}

export function useHash(): string {
  return useSyncExternalStore(subscribe, () => location.hash);
}

export function useRoute(): Route {
  const [, page, id] = useHash().split("/");
  // Unlike decodeURIComponent, this does not throw on a mangled link.
  return { page: page || "tickets", id: new URLSearchParams(`id=${id ?? ""}`).get("id") || undefined };
}
