import { randomUUID } from "node:crypto";
import pg from "pg";

/** Gives `work` a new database on the PostgreSQL server at `url`, and drops it afterwards. Others are left alone. */
export async function inScratchDatabase(url: string, work: (url: string) => Promise<void>): Promise<void> {
  const name = `banister_bench_${randomUUID().replaceAll("-", "")}`;
  const scratch = new URL(url);
  scratch.pathname = name;
  const client = new pg.Client(url);
  await client.connect();
  try {
    await client.query(`create database ${name}`);
    await work(scratch.href).finally(() => client.query(`drop database ${name}`));
  } finally {
    await client.end();
  }
}
