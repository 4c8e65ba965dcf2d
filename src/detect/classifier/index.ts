export { type Classifier, load } from "./classifier.js";
export { type Example, type FitOptions, fit } from "./fit.js";
