import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { EditedText } from "../../core/edits.js";
import { sentenceSpans } from "../../core/sentences.js";
import { BLOCK } from "./anchors.js";
import { findPii } from "./scan.js";

/** The text with each value found put between « and ». */
function marked(text: string): string {
  const edits = findPii(text).map((match) => ({ ...match, replacement: `«${text.slice(match.start, match.end)}»` }));
  return new EditedText(text, edits).text;
}

const unmarked = (text: string) => text.replace(/[«»]/g, "");
// Built here, so that secret scanners do not take the tests for a leak.
const random = (length: number) => "q7Zk2Lm9Xw4Rt8Bv".repeat(8).slice(0, length);
const pem = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;

const FOUND: Record<string, string[]> = {
  email: [
    "Write to «a.b+tag@mail.example.co.uk».",
    "'«o'neil@example.org»', <«x_1@example.org»>;«9876543210@example.org»",
    "请发到«li.wei@example.cn»谢谢",
    "«josé.müller@bücher.example» и «иван@почта.рф»",
    '{"to":"Hello\\n«asha@example.org»"}',
    "«asha@example.org».Thanks, «张三@example.cn»",
    "me—«asha@example.org»—today",
    "https://shop.example/?to=«asha%40example%2Eorg»&page=2",
    "«asha&#64;example.org» or «asha [at] example [dot] org»",
    "«ａｓｈａ＠ｅｘａｍｐｌｅ．ｏｒｇ» «as\u200bha@exam\u00adple.org»",
    "«password1@example.org» «token@example.org»",
  ],
  phone: [
    "«+91 98765 43210», «+44 (0)20 7946 0958», «(+34) 612 34 56 78», «+14155550132»",
    "«(415) 555-0132», «415.555.0132», «1-800-555-0132 ext. 12», «001-415-555-0132x9»",
    "«020 7946 0958», «06 12 34 56 78», «030/1234567», «(11) 91234-5678», «090-1234-5678»",
    "«9876543210», «07700900123», «138 0013 8000», «0049 30 123456»",
    "«4155550132», «415/555-0132», «415-5550132», «333/1234567», «8 912 3456789», «11 9 8765-4321»",
    "«447700900123», «44 7700 900123», «011 44 20 7946 0958», «081234567890», «03(1234)5678»",
    "«32 12 87 56», «412 34 567», «9123 4567», «6123-4567»",
    "Call «555 0132» (after six).",
    "Send the order to «98765 43210»",
    "my number is «4155550132»",
    "«+49 (0) 30 / 123456-78» or «(02) 9876 5432» / «0412 345 678»",
    "«415 555 0132» 2 cakes; «+44 20 7946 0958» 12345 Long Road; «020 7946 0958» «020 7946 0959»",
    "Tel. «4155550132»",
    '{"phoneNumber": "«4155550132»", "orderId": "9876543210"}',
    "Mob-«9876543210»",
    "Ring «+1 415 555 0132» 5pm or «415-555-0132» 10:30",
    "Asha,«9876543210»,34",
    "«9876543210» «9123456780»",
    "«415-555-0132» $5 off",
    "Phone:\n«467 3395»\n",
    "माझा नंबर «९८७६५ ४३२१०» आहे; «٠٥٠١٢٣٤٥٦٧»",
    "电话：«１３８００１３８０００»。",
    "«415\u2011555\u20130132» or «+33\u00a06\u202f12\u200934 56 78»",
    "tel:«%2B14155550132»",
  ],
  card: [
    "«4111 1111 1111 1111», «5555-5555-5555-4444», «378282246310005», «3056 930902 5904»",
    "«4111 1111 1111 1111» 12/29",
    "«4111111111111111»:12:29",
    "Qty 2024 «4111 1111 1111 1111»",
    "For the order «4111 1111 1111 1111»",
    "My card is «4111 1111 1111 1112»",
    "«411111111111111» is my Visa",
    "card_number: «4111111111111112»",
    "**«4111111111111111»** _«4111111111111111»_",
    "«41\u200b11 1111\u20601111 1111», «𝟒𝟏𝟏𝟏𝟏𝟏𝟏𝟏𝟏𝟏𝟏𝟏𝟏𝟏𝟏𝟏»",
  ],
  iban: [
    "«DE89 3704 0044 0532 0130 00» from me",
    "«be68 5390 0754 7034» then",
    "«FR1420041010050500013M02606», «NO9386011117947», «GB 82 WEST 1234 5698 7654 32»",
    "«DE00370400440532013000» is mistyped",
    "IBAN: «DE89 3704 0044 0532 0130» is short",
  ],
  ssn: ["«219-09-9999» and «219 09 9999»", "SSN «219099999»", "social security no. «000-12-3456»"],
  aadhaar: ["«2341 2341 2346»", "आधार «234123412340»"],
  pan: ["«ABCPE1234F»", "my pan is «abcde1234f»"],
  upi: ["Pay «asha.k@okaxis» or «9876543210@ybl».", "UPI: «asha@newpay»"],
  ip: [
    "«203.0.113.7», «10.0.0.15»:8080, «192.168.1.1»-«192.168.1.9», «172.16.4.0»/24.",
    "ping «8.8.8.8»",
    "«2001:db8:0:0:0:ff00:42:8329», [«2001:db8::1»]:443, «fe80::1»: down",
    "«abcd:ef:1:2:3:4:5:6» and «::ffff:203.0.113.7»",
    "addr:«fd00::a1»",
  ],
  passport: ["Passport no. «K1234567»", "passport_number: «123456789»", "My passport, «C01X00T47», expired"],
  account: ["Account number: «12345678»", "A/c «001234567890»", "account ID «AB-1234567»"],
  "api-key": [
    `«sk-proj-${random(40)}» «ghp_${random(36)}» «sk_live_${random(24)}» «AIza${random(35)}»`,
    `«AKIA${"QWERTYUI".repeat(2)}» «ghp_${"abcDEF".repeat(6)}» «SG.${random(22)}.${random(43)}»`,
    `«123456789:AA${random(33)}» «xoxb-123456-${random(24)}»`,
    `aws_secret_access_key = «${random(20)}/+${random(18)}»`,
    `{"clientSecret":"«${random(20)}»"}`,
    `?api_key=«${random(20)}»&page=2`,
    `The API key for staging is «${random(20)}».`,
  ],
  token: [`«eyJhbGciOiJub25lIn0.eyJ${random(30)}.${random(20)}»`, `Authorization: Bearer «${random(30)}»`],
  "private-key": [
    `Key: «${pem("BEGIN")}\n${random(64)}\n${pem("END")}» thanks`,
    `«${pem("BEGIN")}\n${random(64)}\nmore»`,
  ],
  password: [
    '{"password": "«x»", "db_pass":"«two words»", "user": "asha"}',
    '"{\\"password\\":\\"«hunter2»\\"}"',
    "password: «correct horse battery»\nuser: asha",
    "<password>«hunter2»</password> pw: «hunter2», Password for my account: «hunter2»",
    'My password is "«two words»" and the security code is «123»',
    "newPassword: «swordfish»",
    "My password is «Tr0ub4dor&3», sadly.",
    "My password is «swordfish».",
    "with password «Ty(A#9x»; thanks",
    "Server=db;Pwd=«s3cret»;Port=5",
    "postgres://app:«p@ss%21w0rd»@db.example.org/shop, redis://:«hunter2»@localhost",
    "PIN is «4821», CVV: «123», OTP «482913»",
    "contraseña: «gato123», пароль: «kot12345», 密码：«mao12345»",
  ],
};

const ORDINARY = [
  "Order 9876543210, order #415-555-0132, invoice no. 4111111111111111, tracking 1Z999AA10123456784",
  "Call me about order 12345678",
  "My card was charged for order 123456789012",
  "Order 402-1234567-1234567 and ORD-2024-0012345",
  "Call on 2025-03-14, 14.03.2025, 03/14/2025 or 2025-03-14 10:30:00",
  "2025-03-14T10:30:00.123456+05:30, 20250314, 1761204555 and 1761204555318",
  "₹9876543210, $1,234,567.89, 1 234 567,89 €, 12.345.678, +1234567.89 and 5000000000",
  "From 1990-2020, 250-1500 words, pages (2019) 123-145, ISBN 978-0-306-40615-7",
  "Version 10.2.14.7, v1.22.3, 1.2.3.4.5, 999.1.1.1, 127.0.0.1, Chrome/125.0.6.7",
  "3.14159265358979, 0.4111111111111111, 40.712776, -74.005974 and 10 20 30 40 50",
  "Call at 10.30-11.30; I texted on 20250314; card 2025-01-15 12 34; my account is 250000 short",
  "Drawn: 21 27 33 48; pages 2345-2361, 2500-4999 units, 4250 3175, 2147483647 and 447 712 345 678",
  "7716 + 6322 + 6665 - 1281",
  "550e8400-e29b-41d4-a716-446655440000 and 12345678-1234-4123-8123-123456789012",
  "d41d8cd98f00b204e9800998ecf8427e, 4111111111111111abcdef and 00:1a:2b:3c:4d:5e",
  "a[1::2], std::vector, 12:30:45, logo@2x.png, react@18.2.0, @asha, user@localhost",
  "My password is wrong. The password is case-sensitive. I changed my password to something else.",
  "Password: must have eight characters",
  'password: string; password = os.environ["PW"]; api_key: <your key>; token: ********; PIN 411001',
  "next_page_token: q7Zk2Lm9Xw4Rt8Bv, max_tokens: 4096, sk-learn-pipeline-helpers-v2",
  "password: [PASSWORD_1], my password is [PASSWORD_2]! passport [PASSPORT_100], account [ACCOUNT_123456]",
  "https://app:[PASSWORD_1]@localhost and api_key=[API_KEY_1]",
  "I lost my card. 4111 1111 1111 1112 is the parcel.",
  "-----BEGIN PUBLIC KEY-----",
];

describe.each(Object.entries(FOUND))("%s", (kind, examples) => {
  test.each(examples)("%j", (example) => {
    expect(marked(unmarked(example))).toBe(example);
    expect(new Set(findPii(unmarked(example)).map((match) => match.kind))).toEqual(new Set([kind]));
  });
});

test.each(ORDINARY)("leaves %j", (text) => {
  expect(marked(text)).toBe(text);
});

test("no invisible character, wherever it is put, hides a value", () => {
  const values = fc.constantFrom(
    "asha@example.org",
    "4111 1111 1111 1111",
    "+91 98765 43210",
    "DE89370400440532013000",
  );
  const invisible = fc.constantFrom(..."\u200b\u200c\u200d\u2060\ufeff\u00ad\u202e\ufe0f\u{e0041}");
  const property = fc.property(values, fc.nat(), invisible, (value, place, character) => {
    const cut = 1 + (place % (value.length - 1));
    const example = `🎂 see «${value.slice(0, cut)}${character}${value.slice(cut)}» now`;
    expect(marked(unmarked(example))).toBe(example);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  "«a@example.org» first\n«415\u00a0555\u00a00132» and «b@example.org»\n«c@example.org» last",
  `«a\u200b@example.org»\n${"plain\n".repeat(50)}«b@example.org»\n${"plain\n".repeat(50)}«c%40example.org»`,
  `«${pem("BEGIN").replace(" ", "\u00a0")}\n${random(64)}\n${pem("END")}»\nthanks`,
  `«${pem("BEGIN")}\n${random(64)}\n${pem("END")}» «a\u200b@example.org»`,
])("reading a disguise keeps what the other lines hold: %#", (example) => {
  expect(marked(unmarked(example))).toBe(example);
});

test.each(["password: «hunter2»", "pw: «hunter2»", "«asha@example.org»", `«${pem("BEGIN")}»`])(
  "finds %j wherever a block of text ends in it",
  (value) => {
    for (let before = 0; before <= value.length; before++) {
      const example = " ".repeat(BLOCK - before) + value;
      expect(marked(unmarked(example))).toBe(example);
    }
  },
);

test("finds the same values a sentence at a time", () => {
  const examples = [...Object.values(FOUND).flat(), ...ORDINARY]
    .map(unmarked)
    .filter((text) => !/BEGIN RSA|(no|Tel|ext)\. /.test(text));
  const property = fc.property(fc.array(fc.constantFrom(...examples)), fc.constantFrom("\n", ". "), (parts, joint) => {
    const text = parts.join(joint);
    expect(
      sentenceSpans(text)
        .map(({ start, end }) => marked(text.slice(start, end)))
        .join(""),
    ).toBe(marked(text));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("spans lie in order inside any text", () => {
  const pieces = [
    ...'0419 .:-+()@/%_\n\\"\u200b５',
    "4111",
    "555",
    "ab",
    "DE89",
    "::",
    "%40",
    "pass",
    "word",
    "card ",
    "x.org",
  ];
  const property = fc.property(fc.string({ unit: fc.constantFrom(...pieces), size: "medium" }), (text) => {
    const edges = findPii(text).flatMap(({ start, end }) => [start, end]);
    expect([0, ...edges, text.length]).toEqual([0, ...edges, text.length].toSorted((a, b) => a - b));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each(["a.", "1", "1 ", " ", "@", "aB3", "-", "%40", "a:", "eyJ"])(
  "reads to the end of a long run of %j",
  (unit) => {
    const text = `${unit.repeat(100_000)} asha@example.org`;
    expect(findPii(text).at(-1)).toEqual({ kind: "email", start: text.length - 16, end: text.length });
  },
);
