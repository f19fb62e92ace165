import { ADMINISTRATIONS } from "../../platforms/administrations.ts";
import { PLATFORMS } from "../../platforms/index.ts";
import { type Address, type Administration, failedWith, type Host, HostError, type Platform } from "../platform.ts";
import { WrongCall } from "./exit.ts";
import type { Session } from "./session.ts";

export interface Located {
  platform: Platform;
  address: Address;
}

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text);
}

/** A token goes only to its configured server, whatever address is typed. */
export function administrationFor(url: string, { deployment }: Session): Administration {
  if (!isWebAddress(url) || !URL.canParse(url)) {
    throw new WrongCall(`${JSON.stringify(url)} is not a web address. Copy it from the browser, with its https://.`);
  }
  const owner = ADMINISTRATIONS.find((administration) => administration.owns(url, deployment.variables));
  if (owner) return owner;
  throw new WrongCall(
    `That address on ${new URL(url).origin} is not under a configured server. Set GITLAB_URL to its GitLab, or AZURE_DEVOPS_URL to its organization or collection.`,
  );
}

/** The merge request at `url`, or else that of this CI job. */
export function locateMergeRequest(given: string | undefined, session: Session): Located {
  const url = given ?? session.jobUrl;
  if (!url) {
    throw new WrongCall(
      "There is no merge request to work on. Give its URL, or run this in a GitLab merge request pipeline or an Azure Pipelines build that a branch policy started.",
    );
  }
  const { platform, locate } = administrationFor(url, session);
  const address = locate(url, session.deployment.variables);
  if (address) return { platform, address };
  throw new WrongCall(
    "That is not a merge request's address. Give one that ends in merge_requests/N or pullrequest/N.",
  );
}

export function hasHostToken({ deployment }: Session): boolean {
  return PLATFORMS.some((platform) => platform.isConfigured(deployment.variables));
}

/** A checkout belongs to no host, so the central settings repository is looked for on each that has a token. */
export function repositoryFinder({ deployment: { variables }, shell }: Session): Host["repositoryNamed"] {
  return async (name) => {
    for (const platform of PLATFORMS.filter((one) => one.isConfigured(variables))) {
      try {
        return await platform.connect(variables, shell.network).repositoryNamed(name);
      } catch (error) {
        if (!failedWith(error, "not-found", "forbidden")) throw error;
      }
    }
    throw new HostError("not-found", `No configured host has ${name}.`);
  };
}
