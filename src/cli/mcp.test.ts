import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client as NewClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as NewTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { loadPolicy } from "banister/policy";
import { expect, onTestFinished, test } from "vitest";
import { banister, ROOT } from "../../test/support/cli.js";
import { says, startMcpServer } from "../../test/support/mcp-server.js";
import { tempFolder } from "../../test/support/shop.js";

const FILESYSTEM = `${ROOT}node_modules/@modelcontextprotocol/server-filesystem/dist/index.js`;
const CLI = ["--import", `${ROOT}node_modules/tsx/dist/loader.mjs`, `${ROOT}src/cli/main.ts`];
const POLICY = "tools:\n  read_text_file: { effect: read }\n  write_file: { effect: write, targets: [path] }\n";

function proxyProcess(cwd: string, args: string[], env = {}) {
  const all = { TSX_TSCONFIG_PATH: `${ROOT}tsconfig.json`, ...env };
  return { command: process.execPath, args: [...CLI, "mcp", ...args], cwd, env: all, stderr: "ignore" as const };
}

test("guards the published filesystem server, with approval from another process", async () => {
  const [cwd, files] = [tempFolder(), realpathSync(tempFolder())];
  writeFileSync(join(cwd, "banister.yaml"), POLICY);
  writeFileSync(join(files, "customer.txt"), "Reach Asha at asha.rao@gmail.com");
  const client = new Client({ name: "test", version: "1" });
  const noise: Error[] = [];
  client.onerror = (error) => noise.push(error);
  const args = ["--policy", "banister.yaml", "--", process.execPath, FILESYSTEM, files];
  await client.connect(new StdioClientTransport(proxyProcess(cwd, args)));
  onTestFinished(() => client.close());

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["read_text_file", "write_file"]);
  const read = await client.callTool({ name: "read_text_file", arguments: { path: join(files, "customer.txt") } });
  expect(read).toEqual({
    ...says("Reach Asha at [EMAIL_1]"),
    structuredContent: { content: "Reach Asha at [EMAIL_1]" },
  });
  const move = { source: join(files, "customer.txt"), destination: join(files, "gone.txt") };
  expect(await client.callTool({ name: "move_file", arguments: move })).toMatchObject({ isError: true });
  expect(existsSync(move.destination)).toBe(false);

  const path = join(files, "note.txt");
  const write = () => client.callTool({ name: "write_file", arguments: { path, content: "Write to [EMAIL_1] today" } });
  const ticket = JSON.stringify(await write()).match(/T-\w{10}/)?.[0] as string;
  expect(existsSync(path)).toBe(false);
  expect(await banister(["review", "approve", ticket, "--reviewer", "support-1"], { cwd })).toMatchObject({ code: 0 });
  expect(JSON.stringify(await write())).toContain("Successfully wrote");
  expect(readFileSync(path, "utf8")).toBe("Write to asha.rao@gmail.com today");
  expect(noise).toEqual([]);
});

test("serves a client of the newest revision from an HTTP server, with a header and a policy that prints", async () => {
  const cwd = tempFolder();
  const policy = 'console.log("Loaded."); export default { tools: { look: { effect: "read" } } };';
  writeFileSync(join(cwd, "policy.mjs"), policy);
  const server = await startMcpServer({ look: { answer: () => says("Open daily.") } });
  onTestFinished(() => server.close());
  const client = new NewClient({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const args = ["--policy", "policy.mjs", "--url", server.url, "--header", "Authorization=SHOP_TOKEN"];
  await client.connect(new NewTransport(proxyProcess(cwd, args, { SHOP_TOKEN: "Bearer shop" })));
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools).toMatchObject([{ name: "look" }]);
  expect(await client.callTool({ name: "look" })).toMatchObject(says("Open daily."));
  expect([...server.authorizations]).toEqual(["Bearer shop"]);
  expect(await banister(["mcp", ...args], { cwd, env: { SHOP_TOKEN: "Bearer shop" } })).toMatchObject({
    code: 0,
    stdout: "",
    stderr: "Loaded.\n",
  });
});

test("the server gets its own settings, and not Banister's key", async () => {
  const report = "console.error(process.env.SHOP_TOKEN, process.env.BANISTER_KEY)";
  const env = { SHOP_TOKEN: "shop", BANISTER_KEY: "k".repeat(40) };
  const { stderr, stdout, code } = await banister(["mcp", "--", process.execPath, "-e", report], {
    cwd: tempFolder(),
    env,
  });
  expect(stderr).toMatch(/^shop undefined\n.*did not answer/);
  expect({ stdout, code }).toEqual({ stdout: "", code: 2 });
});

test.each([
  [[], "No MCP server was named."],
  [["--url", "shop"], "not an http or https URL"],
  [["--", "./no-such-server"], "ENOENT"],
])("misuse is named: %j", async (args, problem) => {
  const { stderr, code } = await banister(["mcp", ...args], { cwd: tempFolder() });
  expect(stderr).toContain(problem);
  expect(code).toBe(2);
});

test("init drafts a policy from the filesystem server's tools, believing none of its hints", async () => {
  const cwd = tempFolder();
  expect(await banister(["init", "--", process.execPath, FILESYSTEM, cwd], { cwd })).toMatchObject({ code: 0 });
  const { tools } = await loadPolicy(join(cwd, "banister.yaml"));
  expect(tools?.read_text_file).toMatchObject({ effect: "send", args: { required: ["path"] } });
});
