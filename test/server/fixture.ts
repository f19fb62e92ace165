import type { OpenOptions } from "../sandbox/fake-host.ts";
import { type Files, GitRepository } from "../sandbox/git-repository.ts";
import type { HostUnderTest } from "../sandbox/hosts.ts";
import { createShop, PATH } from "./shop.ts";
import { createWorld, shownOn } from "./world.ts";

export const shop = createShop();

/** `base` on `main`, and `head` on a branch that also adds the cart. */
export function repositoryWith(base: Files, head: Files, { branch = "feature", message = "Add a cart" } = {}) {
  const repository = GitRepository.create({ "README.md": "# Shop\n", ...base });
  repository.commit(branch, { [PATH]: "export const total = 1;\n", ...head }, message);
  return repository;
}

/** A world with a merge request at one version of the shop. Nothing has been delivered yet. */
export function openShop(host: HostUnderTest, variables: Record<string, string> = {}, version = 0) {
  const world = createWorld(host, { repository: shop.repository, variables });
  const open = (options: Partial<OpenOptions> = {}) =>
    world.fake.open({ source: "feature", sourceCommit: shop.heads[version], ...options });
  const mergeRequest = open();
  return { ...world, open, mergeRequest, shown: () => shownOn(mergeRequest) };
}
