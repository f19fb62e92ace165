import { ADMINISTRATIONS } from "../../../platforms/administrations.ts";
import { PLATFORMS } from "../../../platforms/index.ts";
import { UsageError } from "../../node/usage-error.ts";
import type { Address, Administration, Platform } from "../../ports/platform.ts";
import type { CommandContext } from "./context.ts";

export interface Located {
  platform: Platform;
  address: Address;
}

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text);
}

/** A token goes only to its configured server, whatever address is typed. */
export function administrationFor(url: string, { deployment }: CommandContext): Administration {
  if (!isWebAddress(url) || !URL.canParse(url)) {
    throw new UsageError(`${JSON.stringify(url)} is not a web address. Copy it from the browser, with its https://.`);
  }
  const owner = ADMINISTRATIONS.find((administration) => administration.owns(url, deployment.variables));
  if (owner) return owner;
  throw new UsageError(
    `That address on ${new URL(url).origin} is not under a configured server. Set GITLAB_URL to its GitLab, or AZURE_DEVOPS_URL to its organization or collection.`,
  );
}

/** The merge request at `url`, or else that of this CI job. */
export function locateMergeRequest(given: string | undefined, context: CommandContext): Located {
  const url = given ?? context.jobUrl;
  if (!url) {
    throw new UsageError(
      "There is no merge request to work on. Give its URL, or run this in a GitLab merge request pipeline or an Azure Pipelines build that a branch policy started.",
    );
  }
  const { platform, locate } = administrationFor(url, context);
  const address = locate(url, context.deployment.variables);
  if (address) return { platform, address };
  throw new UsageError(
    "That is not a merge request's address. Give one that ends in merge_requests/N or pullrequest/N.",
  );
}

export function hasHostToken({ deployment }: CommandContext): boolean {
  return PLATFORMS.some((platform) => platform.isConfigured(deployment.variables));
}
