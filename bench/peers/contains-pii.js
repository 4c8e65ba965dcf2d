import { instantiateGuardrails } from "@openai/guardrails";

const entities = ["EMAIL_ADDRESS", "CREDIT_CARD", "PHONE_NUMBER", "IP_ADDRESS"];
const config = { entities, block: false, detect_encoded_pii: false };
const [check] = await instantiateGuardrails({ guardrails: [{ name: "Contains PII", config }] });

/** The local check for personal data in OpenAI's own guardrails. */
export function containsPii(text) {
  return check.run({}, text);
}
