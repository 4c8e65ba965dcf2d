export interface KeyRow {
  id: string;
  name: string;
  role: "agent" | "reviewer" | "auditor" | "admin";
  /** A keyed hash of the secret, the name and the role. */
  hash: string;
  created_at: number;
  revoked_at: number | null;
}

/** One running total taken from the audit log. It names no person. */
export interface RollupRow {
  span: "hour" | "day" | "all";
  /** When the span starts; 0 for `all`. */
  bucket: number;
  metric: string;
  name: string;
  value: number;
}

/** The tables that only the server uses. */
export interface ServerTables {
  banister_keys: KeyRow;
  banister_sign_ins: { hash: string; expires_at: number };
  banister_rollups: RollupRow;
  /** How far each audit chain has been added to the roll-ups. */
  banister_rollup_cursors: { chain: number; seq: number };
}
