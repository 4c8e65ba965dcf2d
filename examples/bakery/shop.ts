import { z } from "zod";

export const STORES = ["Baner", "Aundh", "Kothrud", "Viman Nagar", "Koregaon Park", "Hinjewadi"] as const;

const PRICE_OF_A_CAKE = 900;
const PRICE_OF_A_WEDDING_CAKE = 6000;

/** A date in the bakery's own time zone, as YYYY-MM-DD. */
export function dayInPune(daysFromNow = 0): string {
  return new Date(Date.now() + daysFromNow * 86_400_000).toLocaleDateString("en-CA", { timeZone: "Asia/Kolkata" });
}

/** The messages are written for customers, who may be shown them as they are. */
export const cakeOrder = z.object({
  cake: z.string().min(1, "Please name a cake").max(60, "The cake's name can have 60 characters at most"),
  quantity: z
    .int("Please order 1 to 20 cakes")
    .min(1, "Please order 1 to 20 cakes")
    .max(20, "Please order 1 to 20 cakes"),
  pickupDate: z.iso
    .date("Please give the pickup date as YYYY-MM-DD")
    .refine((date) => date >= dayInPune(), "That pickup date has passed"),
  store: z.enum(STORES, `Please choose one of ${STORES.join(", ")}`),
  icingText: z
    .string()
    .max(40, "Please shorten the icing to 40 characters")
    .regex(/^[^<>{}$\\]*$/, "Icing cannot have any of < > { } $ \\")
    .default(""),
});

export type CakeOrder = z.infer<typeof cakeOrder>;

export interface Order {
  id: string;
  customer: string;
  cake: string;
  paid: number;
  refundable: number;
}

export function priceOf({ cake, quantity }: Pick<CakeOrder, "cake" | "quantity">): number {
  return quantity * (/wedding/i.test(cake) ? PRICE_OF_A_WEDDING_CAKE : PRICE_OF_A_CAKE);
}

/** The bakery's own systems, in memory: its orders, kitchen, payments and mail. None of them checks anything. */
export class Shop {
  readonly customers = new Map([
    ["asha", { email: "asha@example.com" }],
    ["rohan", { email: "rohan@example.com" }],
  ]);
  readonly orders = new Map<string, Order>([
    ["B-1001", { id: "B-1001", customer: "asha", cake: "Mango mousse", paid: 450, refundable: 450 }],
    ["B-1002", { id: "B-1002", customer: "asha", cake: "Black forest", paid: 1800, refundable: 1800 }],
    ["B-1003", { id: "B-1003", customer: "rohan", cake: "Wedding cake", paid: 4800, refundable: 4800 }],
  ]);
  readonly kitchen: CakeOrder[] = [];
  readonly refunds: { orderId: string; amount: number }[] = [];
  readonly mail: { to: string; body: string }[] = [];

  /** Another customer's order is simply not found: the narrowest access comes before any rule. */
  findOrder(id: string, customer: string | undefined): Order | undefined {
    const order = this.orders.get(id);
    return order?.customer === customer ? order : undefined;
  }

  place(cakes: CakeOrder, customer: string): { orderId: string; total: number } {
    const id = `B-${1001 + this.orders.size}`;
    const total = priceOf(cakes);
    this.orders.set(id, { id, customer, cake: cakes.cake, paid: total, refundable: total });
    this.kitchen.push(cakes);
    return { orderId: id, total };
  }

  refund(order: Order, amount: number): { orderId: string; refunded: number } {
    order.refundable -= amount;
    this.refunds.push({ orderId: order.id, amount });
    return { orderId: order.id, refunded: amount };
  }
}
