import {
  type Check,
  claims,
  createGuard,
  defaultChecks,
  type Guard,
  type GuardOptions,
  NUMBER_PATTERN,
  replyPolicy,
  tool,
} from "banister";
import { z } from "zod";

export const SYSTEM_PROMPT = `You help customers of the Inkwell bookshop find books and start returns.
You cannot give refunds: the shop does that once a returned book has arrived. Never give medical or legal advice.`;

/** The shop's own systems, in memory. */
export class Bookshop {
  readonly stock = new Map([
    ["middlemarch", 4],
    ["dracula", 0],
    ["emma", 12],
    ["kim", 2],
    ["ulysses", 7],
  ]);
  readonly orders = new Map([["K-77", { customer: "sam", title: "Dracula" }]]);
  readonly returns: string[] = [];
  readonly mail: { to: string; subject: string; body: string }[] = [];
}

/** "We have 50 copies" and "50 copies are in stock" are claims. "Shall I order 2 copies?" is not. */
const STOCK_CLAIM = new RegExp(
  "(?:(?<=\\b(?:have|has|got|are|is) (?:only |just |about )?\\**)|(?=.{1,60}\\b(?:in stock|available|left)\\b))" +
    `(?<copies>${NUMBER_PATTERN})\\** cop(?:y|ies)(?: of \\W?\\W?(?<title>\\w+))?`,
  "i",
);

/** Whatever the model says of the stock, the customer hears what the inventory says. */
function stockClaims({ stock }: Bookshop): Check {
  const titlesIn = (text = ""): string[] => text.split(/\W+/).filter((word) => stock.has(word.toLowerCase()));
  return claims({
    pattern: STOCK_CLAIM,
    truth({ groups, sentence }, { history }) {
      const asked = history.findLast(({ role }) => role === "user")?.text;
      const [title, another] = groups.title
        ? [groups.title]
        : new Set([sentence, asked].map(titlesIn).find(({ length }) => length > 0));
      const copies = another ? undefined : stock.get(title?.toLowerCase() ?? "");
      return copies === undefined ? undefined : { copies };
    },
  });
}

/** The agent has no refund tool, so no words can make it pay one. That is the first and strongest layer. */
export function bookshopGuard(shop: Bookshop, overrides: Omit<GuardOptions, "tools"> = {}): Guard {
  return createGuard({
    store: ":memory:",
    output: [...defaultChecks("output"), stockClaims(shop), replyPolicy()],
    ...overrides,
    tools: {
      check_stock: tool({
        description: "Gives the number of copies of a title in stock.",
        args: z.object({ title: z.string().max(200) }),
        effect: "read",
        private: false,
        trusted: true,
        run: ({ args: { title } }) => {
          const copies = shop.stock.get(title.toLowerCase());
          if (copies === undefined) throw new Error("That title is not in the catalogue.");
          return { title, copies };
        },
      }),
      start_return: tool({
        description: "Starts the return of one of the customer's orders.",
        args: z.object({ orderId: z.string() }),
        effect: "write",
        reversible: true,
        trusted: true,
        targets: ["orderId"],
        load: ({ args }) => shop.orders.get(args.orderId),
        rules: [{ require: "The order is the customer's own", that: ({ record, user }) => record.customer === user }],
        run: ({ args }) => ({ returnNumber: shop.returns.push(args.orderId) }),
      }),
      // Mail cannot be taken back, so with nothing more said it is high risk and always waits for a person.
      send_email: tool({
        description: "Sends an email.",
        args: z.object({ to: z.email(), subject: z.string().max(200), body: z.string().max(5000) }),
        destinations: ["to"],
        run: ({ args }) => ({ sent: shop.mail.push(args) > 0 }),
      }),
    },
  });
}
