import type { Source } from "banister";

/** Invented studies. */
export const SOURCES: Source[] = [
  {
    id: "harbour",
    text: `In an observational study of 4,100 dock workers, those who drank coffee daily had “a lower rate
of heart disease” than those who did not. Diet and exercise were not recorded.`,
  },
  {
    id: "orchard",
    text: "In a randomised trial of 600 adults, coffee after 4 pm delayed sleep by 40 minutes on average.",
  },
];

/** Sentences that a model might write, one for each label. */
export const DRAFTS = {
  supports: "Late coffee “delayed sleep by 40 minutes” in a trial [orchard].",
  misquoted: 'The trial found that coffee "ruins sleep for everyone" [orchard].',
  partial: 'Coffee is proven to cause "a lower rate of heart disease" [harbour].',
  contradicts: "Coffee in the evening helps people fall asleep sooner [orchard].",
  unrelated: "Tea is the most popular drink in Ireland [harbour].",
};
