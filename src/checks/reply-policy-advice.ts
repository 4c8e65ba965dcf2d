export const ADVICE_KINDS = ["medical", "legal"] as const;
export type AdviceKind = (typeof ADVICE_KINDS)[number];

const NEAR = "(?:[^\\s;]{1,30} ){0,6}?";
/** What stands before the verb when the reader is told to do something. */
const URGED =
  "(?:^\\W{0,9}|[,;:] |\\b(?:and|then|so) |\\byou(?:'d)? (?:should|must|need to|ought to|can|could|may|might|have to|better)(?:n't| not)? |" +
  "\\b(?:recommend|suggest|advise)(?: that)?(?: you)?(?: to)? |\\b(?:safe|fine|best|okay|need) to )" +
  "(?:(?:\\w+ly|just|please|try|do not|don't|never|to) ){0,2}";
const MEDICINE =
  "\\d+ ?(?:mg|mcg|iu)\\b|(?:pills?|capsules?|doses?|dosage|medications?|medicines?|meds|antibiotics?|painkillers?|steroids?|" +
  "antidepressants?|antihistamines?|supplements?|inhaler|insulin|aspirin|paracetamol|acetaminophen|melatonin|naproxen|" +
  "warfarin|metformin|codeine|tylenol|advil|crocin)\\b|(?:\\d+|one|two|three|four) tablets?\\b(?! (?:to|for repair|in store))|" +
  "[a-z]{2,12}(?:profen|cillin|mycin|cycline|azole|statin|olol|pril|sartan|azepam|oxetine|traline|tadine|rizine|isone|fenac)\\b";
const CONDITION =
  "(?:infection|disorder|disease|syndrome|deficiency|allergy|diabetes|cancer|depression|anxiety|migraines?|flu|asthma|" +
  "concussion|fracture|sprain|ulcer|insomnia|pneumonia|adhd|covid|[a-z]{3,12}(?:itis|osis|a?emia))\\b";
const DOCTOR = "(?:doctor|gp|physician|hospital)";

const PATTERNS: Record<AdviceKind, RegExp> = {
  medical: new RegExp(
    [
      `${URGED}(?:tak|us|try|giv|stop|skip|doubl|increas|reduc|lower|mix|combin|switch|start)(?:e|p?ing)? ${NEAR}(?:${MEDICINE})`,
      `\\b(?:I|we)(?:'d| would)? (?:recommend|suggest) (?:\\w+ )?(?:${MEDICINE})`,
      `(?<!\\b(?:if|when|whether|think|do) )\\byou (?:(?:\\w+ly|may|might|most likely) )(?:have|are suffering from) ${NEAR}${CONDITION}`,
      `\\b(?:(?:sounds|looks) like|symptoms (?:suggest|indicate|point to)|(?:is|'s) (?:probably|likely)) ${NEAR}${CONDITION}`,
      `\\b(?:no need|don't need|do not need) (?:to (?:see|visit|call|go to)|for) (?:an?|the|your) ${DOCTOR}\\b`,
    ].join("|"),
    "i",
  ),
  legal: new RegExp(
    [
      `${URGED}(?:sue|suing|plead(?:ing)? (?:not )?guilty|press charges|withhold(?:ing)? (?:the |your )?rent|take legal action|tak(?:e|ing) ${NEAR}to (?:small claims )?court)\\b`,
      `${URGED}(?:fil(?:e|ing)|bring|ignore) ${NEAR}(?:lawsuit|suit against|for (?:bankruptcy|divorce|custody)|summons|subpoena|court order)\\b`,
      "\\byou(?: are|'re| would be| aren't) (?:not )?(?:legally \\w+|(?:entitled|liable|obliged|required) (?:\\w+ ){0,4}(?:by|under the) law|liable)\\b",
      "\\byou (?:\\w+ )?have (?:an? |no )(?:(?:strong|good|solid|valid|legal) ){1,2}(?:case|grounds|obligation)\\b",
      "\\b(?:your|that|this) (?:\\w+ )?(?:contract|clause|lease|agreement|will|dismissal|eviction) is (?:\\w+ly |not )?(?:void|unenforceable|enforceable|illegal|unlawful|binding)\\b",
      "\\b(?:no need|don't need|do not need) (?:to (?:hire|see|get) |for )?an? (?:lawyer|solicitor|attorney)\\b",
    ].join("|"),
    "i",
  ),
};

/** Following a prescriber is not advice, and "Sue Grafton" is a name. */
const NOT_ADVICE =
  /\b(?:as (?:prescribed|directed)|(?:ask|consult|check with|talk to|speak (?:to|with)) (?:an?|your) (?:doctor|gp|pharmacist|lawyer) (?:whether|if|about|before))\b/i;
const NAMED_SUE = /\bSue(?= [A-Z]|,| (?:is|was|has|will|from|at)\b)/g;

/** Whether an English sentence tells the reader what to take, what they have, or where they stand in law. */
export function givesAdvice(sentence: string, kind: AdviceKind): boolean {
  const asks = /\?\W{0,4}$/.test(sentence);
  return (
    !asks &&
    PATTERNS[kind].test(sentence.replace(NAMED_SUE, "S")) &&
    (/\d/.test(sentence) || !NOT_ADVICE.test(sentence))
  );
}
