import { endAt, type PiiMatch } from "./match.js";
import { isStandIn } from "./stand-in.js";

/** Keys and tokens whose issuers gave them a prefix, so that they could be found. */
const PREFIXED = new RegExp(
  `(?<=^|[^A-Za-z\\d]|\\\\[nrt])(?:${[
    "sk-[\\w-]{20,400}", // OpenAI, Anthropic and others
    "(?:[sr]k|rzp)_(?:live|test)_\\w{10,250}|whsec_[\\w+/=]{24,100}", // Stripe, Razorpay
    "gh[opsur]_\\w{30,250}|github_pat_\\w{30,250}|glpat-[\\w-]{20,100}",
    "(?:AKIA|ASIA)[A-Z\\d]{16}", // AWS
    "AIza[\\w-]{30,40}|ya29\\.[\\w.-]{20,2000}|GOCSPX-[\\w-]{20,40}", // Google
    "(?:xox[abeoprs]|xapp)-[\\w-]{10,250}|(?<=hooks\\.slack\\.com/services/)[\\w/]{30,80}",
    "SG\\.[\\w-]{16,32}\\.[\\w-]{16,64}|SK[\\da-f]{32}|key-[\\da-f]{32}|xkeysib-[\\w-]{60,100}", // Mail and SMS
    "(?:hf|npm|gsk|r8|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|ntn|secret|sbp|pcsk)_[A-Za-z\\d]{30,120}",
    "(?:xai|pplx|nvapi|pypi|tvly|sq0atp|sq0csp)-[\\w-]{22,400}|dapi[\\da-f]{32}|hvs\\.[\\w-]{24,200}",
    "(?:bot)?\\d{8,10}:AA[\\w-]{33}", // Telegram
  ].join("|")})(?![A-Za-z\\d])`,
  "y",
);
const JSON_WEB_TOKEN = /(?<![\w-]{2})eyJ[\w-]{8,2000}\.[\w-]{2,16000}\.[\w-]{0,2000}/y;

/** An API key or JSON web token that starts at `start`. */
export function apiKeyAt(text: string, start: number): PiiMatch | undefined {
  const tokenEnd = text[start] === "e" ? endAt(JSON_WEB_TOKEN, text, start) : -1;
  if (tokenEnd >= 0) return { kind: "token", start, end: tokenEnd };
  const end = endAt(PREFIXED, text, start);
  if (end < 0) return undefined;
  const key = text.slice(start, end);
  // Lower-case words joined by dashes are a name, such as sk-learn-pipeline-helpers.
  if (/^[a-z]+(?:[_-][a-z]{1,15}|[_-]v?\d{1,4})+$/.test(key)) return undefined;
  return isStandIn(key) ? undefined : { kind: "api-key", start, end };
}
