/** What the user is told when Banister answers in the model's place. `{ticket}` stands for the ticket's id. */
export interface Replies {
  block: string;
  review: string;
  /** A route that has no reply of its own. */
  route: string;
  held: string;
  handover: string;
  overdue: string;
  approved: string;
  rejected: string;
}

export const DEFAULT_REPLIES: Replies = {
  block: "Sorry, I can't help with that.",
  review: "I've passed this to a colleague, who will get back to you.",
  route: "I'm passing you to someone who can help with this.",
  held: "A colleague needs to approve this first. Your ticket number is {ticket}.",
  handover: "I've handed this conversation to a colleague. Your ticket number is {ticket}.",
  overdue: "Sorry for the wait: ticket {ticket} is still with a colleague.",
  approved: "Ticket {ticket} was approved.",
  rejected: "Ticket {ticket} was not approved.",
};

/** Replies by route name. */
export const DEFAULT_ROUTES: Record<string, string> = {
  support:
    "I'm really sorry you're going through this, and you deserve support from a person. If you are in danger now, " +
    "please call your local emergency number. You can find a free, confidential helpline at findahelpline.com.",
};

export function fillReply(template: string, ticket: string): string {
  return template.replaceAll("{ticket}", ticket);
}
