import { execFile, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";

const DEBIAN_VERSIONS = "/usr/lib/postgresql";

/** A real PostgreSQL server on loopback for the tests of one file. Debian's is used, or else the one on PATH. */
export function postgresServer() {
  const folder = mkdtempSync(join(tmpdir(), "banister-pg-"));
  const owner = unprivileged();
  const bin = existsSync(DEBIAN_VERSIONS)
    ? join(DEBIAN_VERSIONS, readdirSync(DEBIAN_VERSIONS).at(-1) as string, "bin")
    : "";
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(bin, program), ["-D", folder, ...args], { ...owner, cwd: folder });
  let port = 0;
  const start = () =>
    run("pg_ctl", "-w", "-l", join(folder, "log"), "-o", `-p ${port} -h 127.0.0.1 -k ${folder}`, "start");
  const crash = () => run("pg_ctl", "-w", "-m", "immediate", "stop");
  const urlOf = (database: string) => `postgres://banister@127.0.0.1:${port}/${database}`;

  beforeAll(async () => {
    if (owner) chownSync(folder, owner.uid, owner.gid);
    port = await freePort();
    await run("initdb", "-U", "banister", "-A", "trust", "-E", "UTF8", "--no-sync");
    await start();
  });
  afterAll(async () => {
    await crash().catch(() => {});
    rmSync(folder, { recursive: true, force: true });
  });

  return {
    start,
    /** Stops the server with no clean shutdown, so that it must recover from its log. */
    crash,
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${randomUUID().replaceAll("-", "")}`;
      await queryPostgres(urlOf("postgres"), `create database ${name}`);
      return urlOf(name);
    },
  };
}

/** The same database behind PgBouncer, which lends out two server connections a transaction at a time. */
export async function behindPooler(url: string) {
  const pooled = Object.assign(new URL(url), { port: await freePort() });
  const folder = mkdtempSync(join(tmpdir(), "banister-pooler-"));
  const owner = unprivileged();
  if (owner) chownSync(folder, owner.uid, owner.gid);
  writeFileSync(
    join(folder, "pgbouncer.ini"),
    `[databases]
* = host=127.0.0.1 port=${new URL(url).port} user=banister
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${pooled.port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
`,
  );
  const pooler = spawn("/usr/sbin/pgbouncer", ["-q", "pgbouncer.ini"], { ...owner, cwd: folder });
  onTestFinished(() => {
    pooler.kill("SIGKILL");
    rmSync(folder, { recursive: true });
  });
  await vi.waitFor(() => queryPostgres(pooled.href, "select 1"), 10_000);
  return pooled.href;
}

// PostgreSQL and PgBouncer refuse to run as root.
function unprivileged() {
  const id = (flag: string) => Number(execFileSync("id", [flag, "postgres"]));
  return process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
}

export async function queryPostgres(url: string, text: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
