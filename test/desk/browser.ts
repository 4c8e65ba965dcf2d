import type { GuardOptions } from "banister";
import type { Role, ServerOptions } from "banister/server";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { ROOT, runScript } from "../support/cli.js";
import { testServer } from "../support/server.js";

/** Builds the desk and starts Chromium for one test file. Gives a function that serves a desk on loopback. */
export function desks() {
  let browser: Browser;
  beforeAll(async () => {
    const vite = `${ROOT}node_modules/vite/bin/vite.js`;
    const built = await runScript(vite, ["build", "-c", "desk/vite.config.ts"], {
      cwd: ROOT,
      env: { NODE_ENV: "production" },
    });
    expect(built.code, built.stderr).toBe(0);
    browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? "/usr/bin/chromium" });
  }, 180_000);
  afterAll(() => browser?.close());

  return async (guardOptions?: GuardOptions, options?: ServerOptions) => {
    const shop = testServer(guardOptions, options);
    const { url, signInUrl } = await shop.server.listen({ port: 0 });

    /** A new browser profile. The test fails on any script error, policy violation, dialog or outside request. */
    const newPage = async (context: BrowserContextOptions = {}): Promise<Page> => {
      const page = await browser.newPage({
        viewport: { width: 1360, height: 900 },
        reducedMotion: "reduce",
        ...context,
      });
      const faults: string[] = [];
      page.on("pageerror", ({ message }) => faults.push(message));
      page.on("dialog", () => faults.push("A dialog opened."));
      page.on(
        "console",
        (line) =>
          line.type() === "error" && !line.text().startsWith("Failed to load resource") && faults.push(line.text()),
      );
      page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
      onTestFinished(async () => {
        await page.context().close();
        expect(faults).toEqual([]);
      });
      return page;
    };

    const signIn = async (name: string, route = "", role: Role = "reviewer", context?: BrowserContextOptions) => {
      const page = await newPage(context);
      await page.goto(`${url}/#/${route}`);
      await page.getByLabel("Your key").fill((await shop.keyFor(role, name)).key as string);
      await button(page, "Sign in").click();
      await page.getByRole("navigation").waitFor();
      return page;
    };
    return { ...shop, url, signInUrl, newPage, signIn };
  };
}

export function button(page: Page, name: string) {
  return page.getByRole("button", { name, exact: true });
}

/** Waits until the text is on the page. */
export function shows(page: Page, text: string | RegExp): Promise<void> {
  return page.getByText(text).first().waitFor();
}
