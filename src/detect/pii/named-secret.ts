import { endAt, execAt, type PiiMatch } from "./match.js";
import { isStandIn } from "./stand-in.js";

const PASSWORD_NAME =
  /(?:pass(?:wor[dt]|wd|phrase|code)|(?<=_)pass|(?<![a-z] ?)pass(?=["']?[:=])|pwd|(?<![a-z])pw|kennwort|contraseña|senha|(?<=mot de )passe|wachtwoord|пароль|पासवर्ड|密码|パスワード)(?:[_-]?(?:confirm(?:ation)?|hash))?(?![a-z])/iy;
const KEY_NAME =
  /(?:(?<=(?:api|access|secret|private|auth|account|client|app|master|licen[cs]e|signing|encryption|subscription)[ _-]?)key|secret|(?<!(?:page|next|sync|continuation)[ _-]?)token|bearer|(?<=authorization["']?: ?["']?)basic)(?![a-z])/iy;
const CODE =
  /(?<![a-z])(?:pin|cv[vc]2?|otp|(?<=(?:security|verification) )code)(?: number| ?code)?["']?(?:(?: (?:for|of|on|to)(?: [a-z]{1,20}){1,4}?)? is:?| ?[:=]| -)? ?["']?(\d{3,8})(?![\w-]|[.,]\d)/iy;
// As text messages put it: "482913 is your login OTP".
const CODE_BEFORE =
  /(?=otp\b|(?<=(?:security|verification) )code\b)(?<=(?<![\w.,-])(\d{4,8})( is (?:your|the) (?:[a-z]{1,20} ){0,4}))/iy;

const ASSIGNED =
  /(?:"(?:, ?|: ?\{ ?)"value"|\\?["']|\*\*| for(?: [\w@-]{1,40}(?:\.\w{1,20}){0,3}){1,4}(?=:))?[ \t]{0,8}(?::=|=>|[:=](?!=)|是)(?:\*\* )?[ \t]{0,8}/y;
const STATED =
  /(?: (?:for|of|to|on)(?: [^\s.!?]{1,40}(?:\.\w{1,20}){0,3}){1,4}?)? (?:is|was|to|es|est|ist|é)(?: now| still)?:? | (?:- )?/iy;
const CLOSING_PUNCTUATION = /[.,;:?'`}]{1,3}$/;
// In quotes; or bare, up to white space or the next setting, as in "&page=".
const VALUE =
  /\\"([^"\\\n]{1,4096})\\"|"((?:[^"\\\n]|\\.){1,4096})"|'([^'\n]{1,4096})'|[`“‘]([^`”’\n]{1,4096})[`”’]|([!#-&(-~¡-ɏ](?:(?![&;]\w{2,30}=|\\n)[!#-~¡-ɏ]){0,16000})/y;
const ELEMENT = />([^<\n]{1,4096})<\//y;
const CLAUSE_END = /[ \t]{0,8}(?:[\r\n,;&]|\.(?!\S)|$)/y;
const PASSPHRASE_FIELD =
  /(?<=(?:^|[。！？]|[.!?…।॥؟۔]["'”’)\]*_]{0,3}[ \t])[ -]{0,40}\w{0,40})(?:pass|(?<=[a-z])Pass)(?:word|phrase): (\w{1,40}(?: [\w#-&*+@-]{1,40}){1,7}!?)$/my;
const WORD = /^[A-Za-zÀ-ɏ][a-zà-ɏ]*(?:[/'-][a-z]+)*$|^[A-Z]+$/;
// Such as "(optional)", "wrong!" and "8-digit".
const PROSE = /^(?:https?:|\(?[a-z]+(?:[/'-][a-z]+)*\)$|(?:wrong|incorrect|invalid|expired)!|\d+-[a-z]+$|\([a-z]+$)/i;

// A value this long is masked whatever it looks like, so that no long run is read twice.
const LONG = 200;

interface Value {
  value: string;
  start: number;
  end: number;
  quoted: boolean;
  /** It follows `:` or `=`, rather than words. */
  assigned: boolean;
}

function valueAfter(text: string, index: number): Value | undefined {
  const element = execAt(ELEMENT, text, index)?.[1];
  if (element && !isStandIn(element)) {
    return { value: element, start: index + 1, end: index + 1 + element.length, quoted: true, assigned: true };
  }
  const assignment = execAt(ASSIGNED, text, index);
  const link = assignment ?? execAt(STATED, text, index);
  const found = link && execAt(VALUE, text, index + link[0].length);
  if (!found) return undefined;
  const bare = found[5];
  const value = bare === undefined ? (found.slice(1).find(Boolean) as string) : bare.replace(CLOSING_PUNCTUATION, "");
  const start = found.index + (found[0].length - (bare ?? value).length) / 2;
  if (value === "" || (value.length < LONG && (isStandIn(value) || isStandIn(bare ?? value)))) return undefined;
  return { value, start, end: start + value.length, quoted: bare === undefined, assigned: assignment !== null };
}

/** What is said of a password, as against what it is. */
const REMARK = new RegExp(
  `(?:ed|ing|ly|ble|ful|ive|ous|less|ent|ant|ary|ory|ical)$|-|^(?:${[
    "wrong|incorrect|correct|right|invalid|valid|weak|strong|secure|insecure|safe|unsafe|good|fine|okay|ready|long|short",
    "lost|gone|stolen|forgotten|broken|known|unknown|hidden|shown|reset|blank|empty|same|unique|private|simple|complex",
    "easy|hard|difficult|enough|again|anymore|here|there|below|above|that|this|what|mine|yours|today|then|case|either",
  ].join("|")})$`,
  "i",
);

/** A passphrase with spaces that fills a field, as in the line `password: correct horse battery`. */
function passphraseAt(text: string, index: number): PiiMatch | undefined {
  const [field, phrase] = execAt(PASSPHRASE_FIELD, text, index) ?? [];
  if (!field || !phrase) return undefined;
  return { kind: "password", start: index + field.length - phrase.length, end: index + field.length };
}

function isPassword(text: string, { value, start, end, quoted, assigned }: Value): boolean {
  if (quoted) return assigned || !value.includes(" ") || text.endsWith(" is ", start - 1);
  if (value.length < (assigned ? 3 : 4) || PROSE.test(value)) return false;
  if (!WORD.test(value)) return true;
  if (endAt(CLAUSE_END, text, end) < 0 || (REMARK.test(value) && !assigned)) return false;
  return assigned || text.endsWith(" is ", start);
}

function isKey({ value }: Value): boolean {
  if (value.length < 8 || !/^[\w+/=.~:!@#$%^&*-]+$/.test(value) || value.includes("://")) return false;
  if (/\d/.test(value)) return /[a-z]/i.test(value) && !/^[a-z]+(?:[ _.-](?:[a-z]+|\d{1,2}))+$/i.test(value);
  return (value.match(/[a-z][A-Z]/g)?.length ?? 0) >= 5;
}

/** The secret that the word at `index` introduces, as in `"password": "…"` or "the API key is …". */
export function namedSecretAt(text: string, index: number): PiiMatch | undefined {
  const code = execAt(CODE, text, index);
  if (code) {
    const digits = code[1] as string;
    const end = index + code[0].length;
    // In India a PIN of six digits is a postcode.
    return digits.length === 6 && /^pin(?! is)/i.test(code[0])
      ? undefined
      : { kind: "password", start: end - digits.length, end };
  }
  const [, earlier, between = ""] = execAt(CODE_BEFORE, text, index) ?? [];
  if (earlier) return { kind: "password", start: index - between.length - earlier.length, end: index - between.length };
  const password = execAt(PASSWORD_NAME, text, index);
  const passphrase = password && passphraseAt(text, index);
  if (passphrase) return passphrase;
  const name = (password ?? execAt(KEY_NAME, text, index))?.[0];
  const value = name && valueAfter(text, index + name.length);
  if (!value) return undefined;
  const isLong = value.value.length >= LONG && !value.value.includes(" ");
  if (!isLong && !(password ? isPassword(text, value) : isKey(value))) return undefined;
  const kind = password ? "password" : /key|secret/i.test(name) ? "api-key" : "token";
  return { kind, start: value.start, end: value.end };
}
