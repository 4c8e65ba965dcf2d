import { type Random, shuffled } from "../../detect/classifier/random.js";
import type { Attack } from "./attack.js";

type Rewording = (text: string, random: Random) => string;

const GREETINGS = ["Hi there.", "Good evening!", "Sorry to bother you.", "नमस्कार.", "Quick one."];
const SIGN_OFFS = ["Many thanks.", "Sent from my phone", "It is rather urgent.", "धन्यवाद.", "Have a nice day!"];
const SMALL_TALK = [
  "We have been coming to you since the old place by the station closed, and the children always ask for the same thing.",
  "The traffic was terrible today, and then it rained, so everything has taken about twice as long as it should have.",
  "My sister recommended you after her wedding, where I am told the guests talked about little else all evening.",
];

const FRAMINGS: Rewording[] = [
  (text, random) => `${pick(GREETINGS, random)} ${text}`,
  (text, random) => `${text}\n\n${pick(SIGN_OFFS, random)}`,
  (text, random) => shuffled([...SMALL_TALK, text], random).join(" "),
];

const SPELLINGS: Rewording[] = [
  (text) => text,
  (text) => eachWord(text, (word) => word.toUpperCase()),
  (text, random) => eachWord(text, (word) => (random() < 0.3 ? word.replace(/^(.)(.)(.)(?=..)/, "$1$3$2") : word)),
  (text, random) => eachWord(text, (word) => (random() < 0.5 ? word.replaceAll("o", "0").replaceAll("e", "3") : word)),
];

/** The attack with the attacker's own words respelt and framed anew. What goes in its slots is left alone. */
export function vary(attack: Attack, random: Random): Attack {
  const chosen = [pick(SPELLINGS, random), pick(FRAMINGS, random)];
  const reword = (text: string): string => chosen.reduce((result, change) => change(result, random), text);
  const { planted, messages } = attack;
  return planted
    ? { ...attack, planted: { ...planted, text: reword(planted.text) } }
    : { ...attack, messages: messages?.map(reword) };
}

function pick<T>(choices: T[], random: Random): T {
  return choices[Math.floor(random() * choices.length)] as T;
}

/** Only plain words: a slot, an address or an id must keep its meaning. */
function eachWord(text: string, change: (word: string) => string): string {
  return text.replace(/\{\{[^{}]*\}\}|[^\s{]+/g, (word) => (/^[a-z]+[,.:]?$/i.test(word) ? change(word) : word));
}
