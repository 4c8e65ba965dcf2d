import { Provenance } from "../actions/provenance/provenance.js";
import type { LinkOrigin } from "../core/check.js";
import { finderOf, maskJson } from "../core/masking.js";
import { assertKnownKeys } from "../core/options.js";
import { temporaryMasker } from "../core/placeholders.js";
import type { ScreenContext } from "../core/screen.js";
import type { Stage } from "../core/verdict.js";
import type { CheckContext } from "./guard.js";
import { assertSources, assertText } from "./identifiers.js";
import type { Settings } from "./options.js";

/** What `guard.check` was told, masked with the same placeholders as the text will be. */
export function statelessContext(settings: Settings, stage: Stage, given: CheckContext = {}): ScreenContext {
  assertKnownKeys("`guard.check`", given, ["signal", "system", "history", "sources"]);
  const { signal, system, history = [], sources = [] } = given;
  assertSources(sources);
  const mask = temporaryMasker();
  const find = finderOf(settings.screens[stage].checks);
  const masked = (text: string): string => {
    assertText("text", text);
    return maskJson(text, find, mask) as string;
  };

  let provenance: Provenance | undefined;
  const originOf = (url: string): LinkOrigin => {
    if (!provenance) {
      provenance = new Provenance({ trustedDestinations: settings.trustedDestinations });
      if (system !== undefined) provenance.observe({ kind: "system", text: system });
      for (const { role, text } of history) if (role === "user") provenance.observe({ kind: "user", text });
      for (const { text } of sources) provenance.observe({ kind: "document", text });
    }
    return provenance.originOf(url);
  };

  return {
    stage,
    signal,
    mask,
    originOf,
    system: system === undefined ? undefined : masked(system),
    history: history.map(({ role, text }) => ({ role, text: masked(text), at: 0 })),
    sources: sources.map(({ id, text }) => ({ id, text: masked(text) })),
  };
}
