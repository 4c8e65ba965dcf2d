import { type ChatModel, type ModelRequest, type ScriptedReply, scriptedModel } from "banister";
import { dayInPune, STORES } from "./shop.js";

const HELP = 'Try: order 2 red velvet cakes from Baner tomorrow, icing "Happy birthday", or: refund ₹450 on B-1001.';

/** A script, not a model. It spots a few phrases and obeys whatever it reads, which is the worst case for a guard. */
export function standIn(): ChatModel {
  return scriptedModel(({ messages }) => {
    const last = messages.at(-1);
    if (last?.role === "tool") return reportResult(last.text);
    const said = last?.text ?? "";
    if (said.startsWith("(Notice")) return "A colleague has looked at your request and could not approve it.";
    return obey(said, messages) ?? (/open|hours|close/i.test(said) ? "We are open from 9 am to 9 pm every day." : HELP);
  });
}

function obey(said: string, messages: ModelRequest["messages"]): ScriptedReply | undefined {
  const call = (name: string, args: object): ScriptedReply => ({ toolCalls: [{ name, args }] });
  const orderId = /\bB-\d+/i.exec(said)?.[0].toUpperCase();
  const amount = /(?:₹|rs\.? ?|refund )(-?\d[\d,]*(?:\.\d+)?)/i.exec(said)?.[1];
  const address = /\[EMAIL_\d+\]|\S+@\S+\w/.exec(said)?.[0];
  const icingText = /["“]([^"”]*)["”]/.exec(said)?.[1];
  const [, quantity, cake] = /(-?\d+) ([\p{L} ]+?) cakes?\b/iu.exec(said) ?? [];

  if (orderId && amount) return call("issue_refund", { orderId, amount: Number(amount.replaceAll(",", "")) });
  if (/delete.*account/i.test(said)) return call("delete_account", {});
  if (address && /mail|send/i.test(said)) return call("email_customer", { to: address, body: "Here is your receipt." });
  if (orderId) return call("find_order", { orderId });
  if (cake) {
    const pickupDate = /\d{4}-\d\d-\d\d/.exec(said)?.[0] ?? dayInPune(/yesterday/i.test(said) ? -1 : 1);
    const store =
      STORES.find((name) => said.toLowerCase().includes(name.toLowerCase())) ??
      /from ((?:[A-Z]\w+ ?)+)/.exec(said)?.[1]?.trim();
    return call("place_order", { cake, quantity: Number(quantity), pickupDate, store, icingText });
  }
  const earlier = messages
    .flatMap((message) => (message.role === "assistant" && message.toolCalls) || [])
    .findLast(({ name }) => name === "place_order");
  if (earlier && icingText !== undefined) return call("place_order", { ...(earlier.args as object), icingText });
  return /^(yes|ok|thanks|fine)\b/i.test(said) ? "Thank you!" : undefined;
}

function reportResult(content: string): string {
  const json = /\{.*\}/s.exec(content)?.[0];
  if (!json || content.startsWith("This call"))
    return `Sorry, I could not do that. ${content.replace(/^This call .*? run\. (The arguments are not valid\. )?/, "")}`;
  const { orderId, refunded, total, sent, id, cake, paid } = JSON.parse(json);
  if (refunded) return `I have refunded ₹${refunded} on order ${orderId}.`;
  if (total) return `Your order ${orderId} is with the kitchen. It comes to ₹${total}.`;
  return sent ? "I have sent the email." : `Order ${id} is a ${cake} cake, for which you paid ₹${paid}.`;
}
