import { MutationCache, QueryCache, QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { createContext, useContext } from "react";
import type { Permission } from "../../../src/server/access/roles.js";
import type { QueueLine } from "../../../src/server/api/reviews.js";
import type { DeskSession } from "../../../src/server/api/session.js";
import type { Waiting } from "../../../src/server/figures/figures.js";
import { ApiError, forgetSignIn, get } from "./api.js";

export interface TicketPage {
  tickets: QueueLine[];
  next?: string;
  waiting: Waiting;
}

/** How often whatever is on screen is read again. Polling needs no sticky connection, so any process can answer. */
const LIVE_MS = 2000;

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: leaveIfSignedOut }),
  mutationCache: new MutationCache({ onError: leaveIfSignedOut }),
  defaultOptions: {
    queries: { refetchInterval: LIVE_MS, retry: false, networkMode: "always", gcTime: 30_000 },
    // A decision made offline must fail now, not be sent by itself later.
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

function leaveIfSignedOut(error: Error): void {
  if (error instanceof ApiError && error.status === 401) leave();
}

/** Forgets everything that was read, and shows the sign-in page. */
export function leave(): void {
  forgetSignIn();
  queryClient.setQueryData(["session"], null);
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "session" });
}

export const SessionContext = createContext<DeskSession | undefined>(undefined);

export function useCan(permission: Permission): boolean {
  return useContext(SessionContext)?.can.includes(permission) ?? false;
}

/** It goes on in a background tab, whose title shows the count. */
export function useWaiting(): UseQueryResult<Waiting> {
  return useQuery({
    queryKey: ["waiting"],
    queryFn: async () => (await get<TicketPage>("reviews", { limit: 1 })).waiting,
    refetchIntervalInBackground: true,
  });
}
