import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { serve } from "@hono/node-server";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { everyKind, openHistory, PASSWORD } from "./history-records.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
  .find(existsSync);

test.skipIf(!executablePath)("the dashboard works in Chromium, wide and narrow, light and dark", async () => {
  const { app, history } = openHistory();
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  onTestFinished(() => browser.close());
  const httpCredentials = { username: "anyone", password: PASSWORD };
  const page = await browser.newPage({ httpCredentials, viewport: { width: 1366, height: 800 } });
  const troubles = [];
  page.on("console", (message) => troubles.push(message.text()));
  page.on("request", (request) => request.url().startsWith(origin) || troubles.push(request.url()));
  const text = () => page.locator("main").innerText();
  const follow = async (name: string) => {
    await page.getByRole("link", { name, exact: true }).first().click();
    await page.waitForLoadState();
  };

  await page.goto(`${origin}/dashboard`);
  expect(await text()).toContain("No reviews yet");
  const name = `<b>${"long".repeat(40)}</b>`;
  history.write(everyKind(name));
  await page.reload();
  for (const heading of ["Cost by team", "Findings acted on", "Noisy rules", "Failed reviews"]) {
    const { y, height } = await page.locator("section", { hasText: heading }).boundingBox();
    expect(y + height, heading).toBeLessThan(800);
  }
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);

  await page.getByLabel("Projects").fill("shop/**");
  await Promise.all([page.waitForURL(/project=/), page.getByRole("button", { name: "Show" }).click()]);
  expect(await text()).toMatch(/Spent\s+\$1.25/);

  await page.setViewportSize({ width: 360, height: 740 });
  for (const link of [
    "Overview",
    "Projects",
    "Rules",
    "Reviewers",
    "Risks",
    "Failures",
    "Pilot",
    "Activity",
    `Title ${name}`,
  ]) {
    await follow(link);
    expect(await page.evaluate("document.documentElement.scrollWidth"), link).toBe(360);
  }
  expect(await page.locator("h1").innerText()).toBe(`Title ${name}`);
  expect(troubles).toEqual([]);
});
