import { expect, test } from "vitest";
import { stage } from "../e2e/stage.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { type Call, lateness, longestChain } from "./wire.ts";

const callsAt = (...spans: [number, number][]) => spans.map(([start, end]) => ({ start, end }) as Call);

test("calls that overlap are one round trip", () => {
  expect(longestChain(callsAt([0, 50], [1, 51], [52, 102], [2, 300], [110, 160]))).toBe(3);
});

test("a fake's lateness is counted once where late calls overlap", () => {
  expect(lateness(callsAt([0, 50], [100, 180], [110, 190], [120, 170]))).toBe(40);
});

test("the settings, the attributes and the rules of every folder are read in one request", async () => {
  const base = {
    ".mergejury.yml": "threshold: 80\n",
    ".gitattributes": "*.pb.js linguist-generated\n",
    "CLAUDE.md": "- Money is in cents.\n",
    "src/CLAUDE.md": "- Name every constant.\n",
  };
  const gitlab = HOSTS.find(({ name }) => name === "gitlab");
  const on = await stage(gitlab, { base, head: { "src/cart.js": "export const total = 1;\n" } });
  await on.send(on.mergeRequest.opened);
  expect(on.model.requests[0].text).toMatch(/Money is in cents.*Name every constant/s);
  expect(on.worker.requests.filter((request) => /graphql|\/raw\?/.test(request))).toHaveLength(1);
});
