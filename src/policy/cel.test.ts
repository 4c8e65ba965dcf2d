import { expect, test } from "vitest";
import { compileCondition, compileLock } from "./cel.js";

class Order {
  total = 700;
}
const args = { amount: 500.5, qty: 2, note: "rush order", tags: ["a", "b"], items: [{ n: 1 }, { n: 3 }] };
const context = { args, record: new Order(), user: "asha", role: undefined, conversation: "c" };

test.each([
  "args.amount > 500 && 501 > args.amount",
  "args.qty == 2 && 2 == args.qty && args.qty != 3 && args.qty == 2.0",
  "args.qty * 2 == 4 && 2 * args.qty == 4 && args.qty + 1 == 3 && 1 - args.qty == -1",
  "args.qty / 4 == 0.5 && args.qty % 2 == 0",
  "args.qty in [1, 2, 2.5] && size(args.tags) == args.qty && size(args.tags) * 1.5 == 3",
  "args.items.all(item, item.n * 2 <= 6)",
  "args.amount <= record.total * 0.8",
  'user == "asha" && role != "admin"',
  "!has(args.coupon) && args.?coupon.orValue(0) == 0",
  'args.note.matches("^rush") && !(args.note) . matches("^order") && args.note.matches("(?i)ORDER$|x")',
  'args.tags.all(tag, tag.matches("^[ab]$")) && "".matches("^$") && "a.matches(".matches("matches")',
])("%s holds", (source) => {
  expect(compileCondition(source)(context)).toBe(true);
});

test.each([
  "args.missing > 5",
  "args.missing != 5",
  "record.owner == user",
  "args.note > 5",
  "args.qty / 0 > 1",
  "args.constructor != null",
])("%s throws, so that the call is blocked", (source) => {
  expect(() => compileCondition(source)(context)).toThrow();
});

test.each([
  "args.qty == record.count && !(args.qty != record.count) && record.count / 4 == 0.5",
  "record.order.total == 700 && record.orders.all(order, order.total == 700)",
  "record.customer.latest.customer.name == 'Asha'",
  "record.paidAt < timestamp('2020-01-01T00:00:00Z') && record.price == '5.00'",
])("%s holds of a record as a database library gives it", (source) => {
  const customer = { name: "Asha", latest: {} };
  const fields = {
    count: 2n,
    order: new Order(),
    orders: [new Order()],
    customer,
    paidAt: new Date(0),
    price: { toJSON: () => "5.00" },
  };
  for (const record of [fields, Object.assign(new Order(), fields)]) {
    customer.latest = record;
    expect(compileCondition(source)({ ...context, record })).toBe(true);
  }
});

test("a lock may start with a number", () => {
  expect(compileLock('args.qty + ":" + args.note')(context)).toBe("2:rush order");
});

test("no user is not equal to no owner", () => {
  const anonymous = { ...context, user: undefined, record: { owner: null } };
  expect(() => compileCondition("record.owner == user")(anonymous)).toThrow("there is no user");
});

test.each(['args.note.matches("^(a+)+$")', '[args.note].exists(n, (n) // .matches\n.matches("^(a+)+$"))'])(
  "%j does not backtrack",
  (source) => {
    expect(compileCondition(source)({ ...context, args: { note: `${"a".repeat(5000)}!` } })).toBe(false);
  },
);

test.each([
  ["args.amount + 1.0 > ", "not valid CEL"],
  ["size(args.tags)", "not true or false"],
  ['args.note.matches("(?=a)")', "RE2"],
  ["args.amount > record.total * (1 / 2)", "drops the fraction"],
  ["role == admin", "Text needs quotes"],
])("%s is refused when compiled", (source, words) => {
  expect(() => compileCondition(source)).toThrow(words);
});

test("a lock is text, whatever the id's type, and cannot use the record", () => {
  expect(compileLock('"order:" + args.qty')(context)).toBe("order:2");
  expect(() => compileLock("args.tags")(context)).toThrow("not text");
  expect(() => compileLock("record.id")).toThrow("before the record");
});
