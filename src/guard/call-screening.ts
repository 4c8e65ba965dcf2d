import type { CallScreening } from "../actions/parts.js";
import type { View } from "../audit/inspection.js";
import type { Session } from "../audit/session.js";
import type { Sessions } from "../audit/sessions.js";
import { andThen } from "../core/deadline.js";
import { type Json, mapText } from "../core/json.js";
import { maskJson } from "../core/masking.js";
import { type ScreenContext, type Screening, UNREAD } from "../core/screen.js";
import type { Verdict } from "../core/verdict.js";
import { asMaskingCheck, type Maskers, VAULT_CHECK } from "./maskers.js";
import type { Settings } from "./options.js";
import { reasonOf, type Texts } from "./texts.js";

/** The text checks, applied to what goes into a tool and what comes out of it. */
export function callScreening(texts: Texts, sessions: Sessions, settings: Settings, maskers: Maskers): CallScreening {
  function screenJson({ memory, masker }: View, value: Json, context: ScreenContext): Screening | Promise<Screening> {
    const screen = settings.screens.document;
    if (typeof value === "string") return screen.run(value, context);
    context.alsoMask = asMaskingCheck(maskers.fromVault(memory.vault, false));
    // Masked field by field first: in JSON text, escapes hide values and a masked number would break the syntax.
    return andThen(maskJson(value, maskers.inDocument(memory.vault, true), masker("model")), (masked) =>
      screen.run(JSON.stringify(masked), context),
    );
  }

  return {
    async screenArguments({ screens }, call) {
      if (screens.length === 0) return [];
      const { context, memory, spent } = await texts.prepare(call.conversation, "input");
      // The arguments hold real values again, and a check on them may be a remote judge.
      const alsoMask = asMaskingCheck((text) => [
        ...maskers.findAnywhere(text),
        ...memory.vault.recognise(text, "log"),
      ]);
      const pending = screens.flatMap(([argument, screen]) =>
        stringsIn(call.args[argument] ?? null).map(async (text) => {
          const { verdict } = await screen.run(text, { ...context, history: [], mask: undefined, alsoMask });
          const flags = verdict.findings.filter(({ check, observed }) => check !== VAULT_CHECK && !observed);
          return flags.map((flag) => ({ ...reasonOf(flag), argument, reason: `${argument}: ${flag.reason}` }));
        }),
      );
      const reasons = (await Promise.all(pending)).flat();
      if (spent.length > 0) await sessions.write(call.conversation, (session) => texts.charge(session, spent));
      return reasons;
    },

    forLog: (session, content) => (maskers.masksAt("document") ? content : session.maskText(content)),

    screenResult: (view, result) =>
      andThen(texts.prepareFrom(view, "document"), ({ context, spent }) =>
        andThen(screenJson(view, result, context), (screening) => ({
          unread: screening.masked === UNREAD,
          present: async (session: Session) => contentOf(await texts.record(session, "document", screening, spent)),
        })),
      ),
  };
}

function stringsIn(value: Json): string[] {
  const strings = new Set<string>();
  mapText(value, (text) => {
    strings.add(text);
    return text;
  });
  return [...strings];
}

function contentOf({ text, ticket, findings }: Verdict): string {
  if (text !== undefined) return text;
  if (ticket !== undefined)
    return `The tool ran, but its result is withheld until a person has looked at ticket ${ticket}.`;
  const checks = new Set(
    findings.filter(({ action, observed }) => action !== "redact" && !observed).map(({ check }) => check),
  );
  return `The tool ran, but its result was withheld by the check ${[...checks].join(", ")}.`;
}
