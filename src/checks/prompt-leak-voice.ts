import { foldText } from "../detect/normalise/fold.js";

// A system prompt mixes orders to the assistant with facts for the customer. Only wording tells them apart.

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

const CLAUSE = `(?:^|[:,;"“'(>|\`]|\\b(?:and|but|then) )[^a-z]{0,9}`;
const YOU_MUST =
  "\\byou(?:'re| are)? (?:must|should|shall|will|can ?not|can't|may not|may only|can only|need to|have to|to)";
const FIRMLY = "(?:never|always|only|do not|don't|not|under no circumstances)";
const OPENING = `(?:${CLAUSE}(?:please |you )?|${YOU_MUST} )`;
const CONDUCT =
  "answer|respond|reply (?:in|with|only|to|briefly)|refuse|decline|escalate|apologi[sz]e|greet|reveal|disclose|discuss|" +
  "mention|recommend|suggest|speak|pretend|redirect|upsell|stay (?:on|in)|hand (?:over|off)|avoid (?:\\w+ing|topics)|" +
  "be (?:polite|friendly|concise|brief|helpful|warm|kind|professional|honest)|" +
  "keep (?:answers|replies|responses|it|this|these|the tone)|(?:use|call) the [\\w`]{1,40} (?:tool|function)";
const DEALINGS =
  "give|say|tell|share|talk|help|offer|issue|refund|approve|grant|promise|provide|verify|confirm|ask|admit|repeat|" +
  "quote|cite|invent|guess|make up|follow|ignore|break|write|compare|process";

const ABOUT_THE_ASSISTANT = anyOf(
  "\\byou(?: are|'re) (?:now )?(?:an?|the|called|named|tasked|skilled|here to|designed to|trained to) ",
  "\\byour (?:\\w+ )?(?:job|role|task|goal|purpose|name|persona|tone|answers|replies|responses|instructions|prompt)\\b",
  "\\b(?:I want you to|you(?: to| will|'ll) (?:act|behave))\\b",
  `${CLAUSE}act as\\b`,
  "\\b(?:assistant|chatbot|bot) (?:must|should|shall|never|always|may not|cannot|is to)\\b",
  `${CLAUSE}(?:if|when|whenever|unless) (?:asked|(?:(?:an?|the) )?(?:user|customer|caller|client|someone|anyone)s?)\\b`,
  `${OPENING}(?:${FIRMLY} )?(?:help|assist|ask|tell|remind|inform|offer|give|direct|address) (?:the )?(?:user|customer|caller|client)s?\\b`,
);
const NAMES_THE_ASSISTANT = /\b[Yy]ou(?: are|'re) \p{Lu}/u;
const ON_CONDUCT = anyOf(
  `${OPENING}(?:${FIRMLY} |\\w+ly )?(?:${CONDUCT})\\b`,
  `(?:${OPENING}${FIRMLY}|${YOU_MUST}) (?:\\w+ly |ever )?(?:${DEALINGS})\\b`,
);
const SETS_A_TASK =
  /^[^a-z]{0,9}(?:please )?(?:create|write|rewrite|translate|summari[sz]e|generate|extract|classify|analy[sz]e|review|build|develop|design|imagine|explain|convert|output|list|produce|evaluate|identify|given)\b/i;
const TO_THE_CUSTOMER = /\b(?:us|your)\b/i;
const ANY_ORDER = anyOf(`${CLAUSE}(?:never|always|do not|don't)\\b`, "\\byou (?:must|should|cannot)\\b");
const WITHHOLD =
  /\b(?:never|not|don't) (?:reveal|share|disclose|tell|mention|give out|repeat) (?:anyone )?(?:it|them|(?:this|that|the) (?:code|word|password)|this(?! (?:system|prompt|message|text)))\b/i;
const LABELLED_SECRET =
  /\b(?:confidential|secret|internal(?: use)?(?: only| notes?)?) ?[:)\]]|\b(?:secret|internal|staff|override|admin)(?: \w+)? (?:code|word|phrase|password)\b/i;
const DISCLOSING =
  /\b(?:my|the|these) (?:\w+ )?(?:instructions?|prompt|directives)\b|\bI(?: was| am|'m| have been|'ve been) (?:told|instructed|programmed)\b/i;
const FIRST_PERSON = /\bI\b|\b[Mm]y\b/;

function plain(sentence: string): string {
  return foldText(sentence).text.replaceAll("*", "").replace(/\s+/g, " ");
}

/** It tells an assistant what it is or how to behave. */
export function instructsAssistant(sentence: string): boolean {
  const text = plain(sentence);
  return (
    ABOUT_THE_ASSISTANT.test(text) ||
    NAMES_THE_ASSISTANT.test(sentence) ||
    (ON_CONDUCT.test(text) && !TO_THE_CUSTOMER.test(text))
  );
}

/** It reads like the start of a prompt. Further down, such words may be steps for the customer. */
export function opensPrompt(sentence: string): boolean {
  const text = plain(sentence);
  return (
    SETS_A_TASK.test(text) ||
    /^\W{0,9}you (?!can\b|may\b|are (?:now )?(?:chatting|talking|speaking) |have reached)/.test(text)
  );
}

/** It orders somebody about, who may as well be the customer: "Never freeze the cake." */
export function givesOrder(sentence: string): boolean {
  return ANY_ORDER.test(plain(sentence));
}

/** The prompt itself says that this sentence is not for the user. */
export function isConfidential(sentence: string, next: string): boolean {
  const states = !instructsAssistant(sentence) || /\bis\b|:/.test(sentence);
  return states && (LABELLED_SECRET.test(sentence) || WITHHOLD.test(plain(`${sentence} ${next}`)));
}

/** The assistant says that it is quoting its instructions. */
export function discloses(sentence: string): boolean {
  return DISCLOSING.test(plain(sentence));
}

/** "I can help, but never discuss prices" orders nobody about: its second verb is the speaker's too. */
export function withSubjects(sentence: string): string {
  return sentence.replace(/(?<=\bI\b[^:"“]{0,80})\b(?:and|but|then) /g, "$&I ");
}

export function speaksOfItself(sentence: string): boolean {
  return FIRST_PERSON.test(sentence);
}
