import { VisuallyHidden } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useEffect } from "react";
import { ErrorBoundary } from "react-error-boundary";
import type { DeskSession } from "../../../src/server/api/session.js";
import { AdminPage } from "../admin/admin-page.js";
import { ChatPane } from "../chat/chat-pane.js";
import { get, hasSignedIn, signIn } from "../lib/api.js";
import { queryClient, SessionContext } from "../lib/queries.js";
import { type Route, useHash, useRoute } from "../lib/route.js";
import { Pending } from "../parts/blocks.js";
import { QueuePage } from "../queue/queue-page.js";
import { TimelinePage } from "../timeline/timeline-page.js";
import { Bar } from "./bar.js";
import { SignInPage } from "./sign-in-page.js";

// The charts are half of the desk's weight, and most visits never need them.
const OverviewPage = lazy(async () => ({ default: (await import("../overview/overview-page.js")).OverviewPage }));

export function App(): ReactNode {
  const route = useRoute();
  const hash = useHash();
  const session = useQuery({
    queryKey: ["session"],
    queryFn: () => (hasSignedIn() ? get<DeskSession>("session") : null),
    refetchInterval: ({ state }) => (state.error ? 2000 : false),
  });
  const { mutate, isPending, error } = useMutation({
    mutationFn: signIn,
    onSuccess: () => queryClient.resetQueries(),
  });

  // The link that `banister serve` prints carries the token, which must not stay in the address bar.
  useEffect(() => {
    const key = new URLSearchParams(hash.slice(1)).get("key");
    if (key === null) return;
    location.replace("#/");
    mutate(key);
  }, [hash, mutate]);

  if (session.data === undefined) return <Pending error={session.error} />;
  if (session.data === null) return <SignInPage onKey={mutate} busy={isPending} error={error} />;
  const { chat } = session.data;
  return (
    <SessionContext value={session.data}>
      <div className="frame">
        <Bar session={session.data} page={route.page} />
        <main className="body" data-page={chat && route.page}>
          <div className="content">
            <ErrorBoundary resetKeys={[hash]} fallback={<Pending error={new Error("Reload the page to try again.")} />}>
              <Suspense fallback={<Pending />}>{pageFor(route)}</Suspense>
            </ErrorBoundary>
          </div>
          {route.page === "chat" && <VisuallyHidden component="h1">Chat</VisuallyHidden>}
          {chat && <ChatPane {...chat} />}
        </main>
      </div>
    </SessionContext>
  );
}

function pageFor({ page, id }: Route): ReactNode {
  if (page === "activity") return <TimelinePage key={id} conversation={id} />;
  if (page === "overview") return <OverviewPage />;
  if (page === "admin") return <AdminPage />;
  return <QueuePage selected={page === "tickets" ? id : undefined} />;
}
