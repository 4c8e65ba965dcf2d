import { createGuard, type Guard, type GuardOptions, tool } from "banister";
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

/** The agent has no refund tool, so no words can make it pay one. That is the first and strongest layer. */
export function bookshopGuard(shop: Bookshop, overrides: Omit<GuardOptions, "tools"> = {}): Guard {
  return createGuard({
    store: ":memory:",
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
