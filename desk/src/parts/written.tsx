import { Anchor } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { createContext, Fragment, type ReactNode, useContext, useMemo, useState } from "react";
import { call } from "../lib/api.js";
import { amount } from "../lib/format.js";
import { type Span, segment, visible } from "../lib/segments.js";

/** The ticket under which placeholders are revealed. Without one they cannot be. */
export const RevealContext = createContext<string | undefined>(undefined);

const NO_SPANS: Span[] = [];
/** A document of ten million characters would freeze the page, so more is drawn only on request. */
const FIRST_SHOWN = 20_000;

/** Text that a user, a model or a tool wrote. It is only ever drawn as text. */
export function Written({
  text,
  spans = NO_SPANS,
  cut = FIRST_SHOWN,
}: {
  text: string;
  spans?: Span[];
  cut?: number;
}): ReactNode {
  const [shown, setShown] = useState(cut);
  const segments = useMemo(() => segment(text.slice(0, shown), spans), [text, shown, spans]);
  return (
    <span className="written">
      {segments.map(({ start, text, marked, placeholder }) => {
        const Wrapper = marked ? "mark" : Fragment;
        return <Wrapper key={start}>{placeholder ? <Masked placeholder={text} /> : visible(text)}</Wrapper>;
      })}
      {text.length > shown && (
        <Anchor
          component="button"
          type="button"
          fz="inherit"
          fw={600}
          display="block"
          onClick={() => setShown(shown * 10)}
        >
          Show more ({amount(text.length - shown)} characters
          {spans.some(({ end }) => end > shown) && ", some of them flagged"})
        </Anchor>
      )}
    </span>
  );
}

function Masked({ placeholder }: { placeholder: string }): ReactNode {
  const ticket = useContext(RevealContext);
  return ticket ? (
    <Revealable ticket={ticket} placeholder={placeholder} />
  ) : (
    <span className="masked">{placeholder}</span>
  );
}

function Revealable({ ticket, placeholder }: { ticket: string; placeholder: string }): ReactNode {
  const { data, error, mutate, reset } = useMutation({
    mutationFn: async () => {
      const body = { placeholders: [placeholder] };
      const { values } = await call<{ values: Record<string, string> }>("POST", `reviews/${ticket}/reveal`, body);
      return values[placeholder] ?? `${placeholder} stands for nothing`;
    },
  });
  return (
    <button
      type="button"
      className="masked"
      aria-pressed={data !== undefined}
      title={data === undefined ? "Reveal the real value. This is logged under your name." : "Hide it again"}
      onClick={() => (data === undefined ? mutate() : reset())}
    >
      {visible(data ?? placeholder)}
      {error && " (could not reveal)"}
    </button>
  );
}
