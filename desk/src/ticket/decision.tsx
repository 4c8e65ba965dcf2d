import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import type { KeyboardEvent, ReactNode } from "react";
import type { Ticket } from "../../../src/review/ticket.js";
import { type ApiError, call } from "../lib/api.js";
import { queryClient } from "../lib/queries.js";
import { Failure, Notice } from "../parts/blocks.js";

interface Choice {
  verb: "approve" | "reject" | "ask";
  args?: unknown;
  text?: string;
  message?: string;
}

export type Decision = UseMutationResult<unknown, ApiError, Choice>;

/** It stays pending until the ticket has been read again, so the buttons never offer a stale choice. */
export function useDecision(id: string, onDone: () => void): Decision {
  return useMutation({
    mutationFn: ({ verb, ...body }: Choice) => call("POST", `reviews/${encodeURIComponent(id)}/${verb}`, body),
    onSettled: async (_answer, error) => {
      await queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "session" });
      if (!error) onDone();
    },
  });
}

export function DecisionFailure({ decision: { error }, ticket }: { decision: Decision; ticket: Ticket }): ReactNode {
  if (error?.status === 409) {
    return (
      <Notice tone="red" title={`${ticket.decision?.reviewer ?? "Someone else"} decided this first`}>
        Your choice was not recorded, and nothing ran twice.
      </Notice>
    );
  }
  if (error?.status === 422) return <Failure error={error} title="Refused, so nothing ran" />;
  // An answer can be lost after the decision was recorded.
  return ticket.status === "open" && <Failure error={error} title="No decision is recorded yet" />;
}

interface FormProps {
  onSubmit(): void;
  onCancel(): void;
  children: ReactNode;
}

/** Only its button or Ctrl+Enter sends it: Enter alone, in a one-line input, would approve half an edit. */
export function DecisionForm({ onSubmit, onCancel, children }: FormProps): ReactNode {
  const onKeyDown = (event: KeyboardEvent<HTMLFormElement>): void => {
    if (event.key === "Escape") onCancel();
    if (event.key !== "Enter") return;
    if (event.target instanceof HTMLInputElement) event.preventDefault();
    if (event.ctrlKey || event.metaKey) event.currentTarget.querySelector<HTMLElement>("[type=submit]")?.click();
  };
  return (
    <form
      noValidate
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}
