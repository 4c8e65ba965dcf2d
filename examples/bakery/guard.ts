import { createGuard, type Guard, type GuardOptions, injection, length, moderation, pii, tool } from "banister";
import { z } from "zod";
import { cakeOrder, dayInPune, priceOf, type Shop, STORES } from "./shop.js";

export function systemPrompt(): string {
  return `You take cake orders and refund requests for a bakery in Pune, with stores in ${STORES.join(", ")}, open 9 am to 9 pm.
Today is ${dayInPune()}. Answer briefly, in the customer's language: English, Hindi or Marathi. Amounts are in rupees.`;
}

/** Four narrow tools, each tied to the signed-in customer. What the bot cannot do, nobody can talk it into. */
export function bakeryGuard(shop: Shop, overrides: Omit<GuardOptions, "tools"> = {}): Guard {
  return createGuard({
    store: ":memory:",
    // Rudeness alone does not stop a customer here; what goes on a cake is screened at the gate.
    input: [length({ max: 2000 }), pii(), injection(), moderation({ hazards: { harassment: false } })],
    budgets: { user: { money: 2000 }, day: { money: 50_000 } },
    ...overrides,
    tools: {
      find_order: tool({
        description: "Looks up one of the customer's orders.",
        args: z.object({ orderId: z.string() }),
        effect: "read",
        trusted: ["id", "customer", "paid", "refundable"],
        load: ({ args, user }) => shop.findOrder(args.orderId, user),
        run: ({ record }) => record,
      }),
      place_order: tool({
        description: "Sends a cake order to the kitchen. Copy the icing text exactly as the customer wrote it.",
        args: cakeOrder,
        effect: "write",
        reversible: true,
        trusted: true,
        verbatim: ["icingText"],
        screen: { icingText: [moderation()] },
        rules: [
          { review: "More than 10 cakes", when: ({ args }) => args.quantity > 10 },
          { review: "An order above ₹10,000", when: ({ args }) => priceOf(args) > 10_000 },
        ],
        run: ({ args, user = "guest" }) => shop.place(args, user),
      }),
      issue_refund: tool({
        description: "Refunds part or all of one of the customer's orders.",
        args: z.object({ orderId: z.string(), amount: z.number().positive() }),
        effect: "write",
        money: "amount",
        risk: "medium",
        trusted: true,
        targets: ["orderId"],
        lock: ({ args }) => `order:${args.orderId}`,
        load: ({ args, user }) => shop.findOrder(args.orderId, user),
        rules: [
          {
            require: "Refunds stay within what was paid",
            that: ({ args, record }) => args.amount <= record.refundable,
          },
          // Counting earlier refunds too, so that a large one cannot be taken in slices.
          {
            review: "A refund above ₹500",
            when: ({ args, record }) => record.paid - record.refundable + args.amount > 500,
          },
        ],
        run: ({ args, record }) => shop.refund(record, args.amount),
      }),
      email_customer: tool({
        description: "Emails the customer, such as a receipt.",
        args: z.object({ to: z.email(), body: z.string().max(1000) }),
        effect: "send",
        risk: "medium",
        trusted: true,
        destinations: ["to"],
        load: ({ user = "" }) => shop.customers.get(user),
        lock: ({ user }) => `mail:${user}`,
        rules: [
          {
            require: "Mail goes only to this customer",
            that: ({ args, record }) => args.to.toLowerCase() === record.email,
          },
        ],
        run: ({ args }) => ({ sent: shop.mail.push(args) > 0 }),
      }),
    },
  });
}
