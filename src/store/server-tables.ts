/** The tables that only the server uses. */
export type ServerTables = Record<never, never>;
