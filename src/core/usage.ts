/** What one model call used. `cost` is in the application's own unit; left out, it comes from `prices`. */
export interface Usage {
  model?: string;
  inputTokens?: number;
  outputTokens?: number;
  cost?: number;
}
