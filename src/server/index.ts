export type { ApiKeys, KeyInfo } from "./access/api-keys.js";
export type { Role } from "./access/roles.js";
export type { ChatLine, ChatOptions } from "./chat.js";
export { type GatewayOptions, gateway } from "./gateway.js";
export { type ReviewLabel, reviewLabels } from "./labels.js";
export type { ServerOptions } from "./options.js";
export { type BanisterServer, createServer, type Listening, type ListenOptions } from "./server.js";
export type { Webhook } from "./webhooks.js";
