import { afterAll } from "vitest";
import type { OpenOptions } from "../sandbox/fake-host.ts";
import type { HostUnderTest } from "../sandbox/hosts.ts";
import { createShop } from "./shop.ts";
import { createWorld, shownOn } from "./world.ts";

export const shop = createShop();
afterAll(() => shop.repository.remove());

/** A world with a merge request at one version of the shop. Nothing has been delivered yet. */
export function openShop(host: HostUnderTest, variables: Record<string, string> = {}, version = 0) {
  const world = createWorld(host, { repository: shop.repository, variables });
  const open = (options: Partial<OpenOptions> = {}) =>
    world.fake.open({ source: "feature", sourceCommit: shop.heads[version], ...options });
  const mergeRequest = open();
  return { ...world, open, mergeRequest, shown: () => shownOn(mergeRequest) };
}
