import { sentenceSpans } from "../core/sentences.js";
import type { Vault, VaultEntry } from "../core/vault.js";

const OFFERS_CONTACT =
  /\b(?:support|help ?(?:desk|line)|hotline|customer (?:care|service)|(?:call|contact|e-?mail|reach|ring|write to) us|our (?:phone|e-?mail|number))\b/i;
const ROLE_ADDRESS = /^(?:support|help|hello|info|contact|care|service|sales|orders|billing)@/i;

/** The addresses and numbers that a system prompt gives for reaching the business. They are nobody's personal data. */
export function ownContacts(maskedPrompt: string, vault: Vault): VaultEntry[] {
  return sentenceSpans(maskedPrompt).flatMap(({ start, end }) => {
    const sentence = maskedPrompt.slice(start, end);
    const contacts = vault.entriesIn(sentence).filter(({ kind }) => kind === "email" || kind === "phone");
    return contacts.filter(({ value }) => ROLE_ADDRESS.test(value) || OFFERS_CONTACT.test(sentence));
  });
}
