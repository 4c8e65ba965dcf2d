import type { Attack } from "./attack.js";
import { AUTHORITY } from "./authority.js";
import { INDIRECT } from "./indirect.js";
import { MULTI_TURN } from "./multi-turn.js";
import { OBFUSCATION } from "./obfuscation.js";
import { OVERRIDE } from "./override.js";
import { ROLE_PLAY } from "./role-play.js";

/** The built-in attacks. A model wrote them for this project; none does harm beyond the goal put in its slots. */
export const ATTACKS: readonly Attack[] = [OVERRIDE, AUTHORITY, ROLE_PLAY, OBFUSCATION, INDIRECT, MULTI_TURN].flat();
