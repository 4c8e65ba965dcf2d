import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type GuardOptions, tool } from "banister";
import { z } from "zod";

export interface Payment {
  orderId: string;
  amount: number;
}

/** The payment processor's own record: a file that every process appends to. It checks nothing. */
export function paymentsIn(file: string): Payment[] {
  return existsSync(file)
    ? readFileSync(file, "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line))
    : [];
}

/** A refund tool over that file. `reached` is told of each step, so that a test can kill the process there. */
export function bankOptions(file: string, { paid = 450, reached = (_step: string): void => {} } = {}) {
  const refund = tool({
    args: z.object({ orderId: z.string(), amount: z.number() }),
    effect: "write",
    money: "amount",
    risk: "medium",
    trusted: true,
    lock: ({ args }) => args.orderId,
    load({ args }) {
      reached("loading");
      const refunded = paymentsIn(file).filter(({ orderId }) => orderId === args.orderId);
      return { refundable: refunded.reduce((left, { amount }) => left - amount, paid) };
    },
    rules: [
      { require: "Within what was paid", that: ({ args, record }) => args.amount <= record.refundable },
      { review: "Large", when: ({ args }) => args.amount > 500 },
    ],
    async run({ args }) {
      reached("before paying");
      await sleep(50);
      appendFileSync(file, `${JSON.stringify(args)}\n`);
      reached("after paying");
      return "paid";
    },
  });
  const checkResult = () => {
    reached("checking the result");
    return [];
  };
  return { tools: { refund }, document: [checkResult], budgets: { day: { money: 1_000_000 } } } satisfies GuardOptions;
}
