import { execAt, type PiiMatch } from "./match.js";
import { isStandIn } from "./stand-in.js";

const PASSWORD_NAME =
  /(?:pass(?:wor[dt]|wd|phrase|code)|(?<=_)pass|pwd|kennwort|contraseña|senha|(?<=mot de )passe|wachtwoord|пароль|पासवर्ड|密码|パスワード)(?![a-z])/iy;
const KEY_NAME =
  /(?:(?<=(?:api|access|secret|private|auth|account|client|app|master|licen[cs]e|signing|encryption|subscription)[ _-]?)key|secret|(?<!(?:page|next|sync|continuation)[ _-]?)token|bearer|(?<=authorization["']?: ?["']?)basic)(?![a-z])/iy;
const CODE = /(?<![a-z])(?:pin|cv[vc]2?|otp)(?: number)?["']?(?: is| ?[:=])? ?["']?(\d{3,8})(?![\w-]|[.,]\d)/iy;

const ASSIGNED = /(?:\\?["']|\*\*)?[ \t]{0,8}(?::=|=>|[:=](?!=)|是)(?:\*\* )?[ \t]{0,8}/y;
const STATED =
  /(?: (?:for|of|to|on)(?: [^\s.!?]{1,40}(?:\.\w{1,20}){0,3}){1,4}?)? (?:is|was|to|es|est|ist|é)(?: now| still)?:? | (?:- )?/iy;
const VALUE =
  /\\"([^"\\\n]{1,4096})\\"|"((?:[^"\\\n]|\\.){1,4096})"|'([^'\n]{1,4096})'|[`“‘]([^`”’\n]{1,4096})[`”’]|([!#-&(-~¡-ɏ][!#-~¡-ɏ]{0,4095})/y;
const LINE_END = /[ \t]{0,8}(?:[\r\n,;&]|$)/y;

interface Value {
  value: string;
  start: number;
  end: number;
  quoted: boolean;
  /** It follows `:` or `=`, rather than words. */
  assigned: boolean;
}

function valueAfter(text: string, index: number): Value | undefined {
  const assignment = execAt(ASSIGNED, text, index);
  const link = assignment ?? execAt(STATED, text, index);
  const found = link && execAt(VALUE, text, index + link[0].length);
  if (!found) return undefined;
  const bare = found[5];
  const value = bare === undefined ? (found.slice(1).find(Boolean) as string) : trimmed(bare);
  const start = found.index + (found[0].length - (bare ?? value).length) / 2;
  if (value === "" || isStandIn(value) || isStandIn(bare ?? value)) return undefined;
  return { value, start, end: start + value.length, quoted: bare === undefined, assigned: assignment !== null };
}

/** Without the punctuation, or the next setting, that follows a value. */
function trimmed(bare: string): string {
  const value = bare.split(/[&;]\w{2,30}=|\\n/, 1)[0] as string;
  return value.replace(/[.,;:?'`}]{1,3}$/, "");
}

function isPassword(text: string, { value, end, quoted, assigned }: Value): boolean {
  if (quoted) return assigned || !value.includes(" ");
  if (value.length < 4 || /^(?:https?:|\(?[a-z]+(?:[/'-][a-z]+)*[)!]$|\d+-[a-z]+$|\([a-z]+$)/i.test(value))
    return false;
  const isWord = /^[A-Za-zÀ-ɏ][a-zà-ɏ]*(?:[/'-][a-z]+)*$|^[A-Z]+$/.test(value);
  return !isWord || (assigned && execAt(LINE_END, text, end) !== null);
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
    return digits.length === 6 && /^pin/i.test(code[0])
      ? undefined
      : { kind: "password", start: end - digits.length, end };
  }
  const password = execAt(PASSWORD_NAME, text, index);
  const name = (password ?? execAt(KEY_NAME, text, index))?.[0];
  const value = name && valueAfter(text, index + name.length);
  if (!value || !(password ? isPassword(text, value) : isKey(value))) return undefined;
  const kind = password ? "password" : /key|secret/i.test(name) ? "api-key" : "token";
  return { kind, start: value.start, end: value.end };
}
