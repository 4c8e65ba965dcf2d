import type { KeyRow } from "../../store/server-tables.js";

export type Role = KeyRow["role"];

/** `act`: checks and the gate. `read`: tickets and the log. `decide`: settle and reveal. `export`: labels and metrics. */
export type Permission = "act" | "read" | "decide" | "export" | "administer";

/** Only an admin can both propose an action and approve it. */
export const PERMISSIONS: Record<Role, readonly Permission[]> = {
  agent: ["act"],
  reviewer: ["read", "decide"],
  auditor: ["read", "export"],
  admin: ["act", "read", "decide", "export", "administer"],
};

export const ROLES = Object.keys(PERMISSIONS) as Role[];

/** Who is asking. It always comes from a key, never from what a request says of itself. */
export interface Identity {
  keyId: string;
  name: string;
  role: Role;
}

/** What every handler can read from its context. */
export interface ServerEnv {
  Variables: {
    identity: Identity;
    /** The header that held the key, which a gateway must not forward. */
    keyHeader: string;
  };
}

export function rolesThatCan(permission: Permission): Role[] {
  return ROLES.filter((role) => PERMISSIONS[role].includes(permission));
}
