import type { AzureOptions } from "../../sandbox/azure-devops/state.ts";
import type { OpenOptions } from "../../sandbox/fake-host.ts";
import { HOSTS } from "../../sandbox/hosts.ts";
import { connect } from "../harness.ts";

const azure = HOSTS.find(({ name }) => name === "azure-devops");

export const { platform, administration } = azure;

export function connectAzure(options: AzureOptions, open?: Partial<OpenOptions>) {
  return connect(azure, options, open);
}

/** What the adapter gives for the pull request as it stands. */
export async function readAll({ mergeRequest }: Pick<ReturnType<typeof connect>, "mergeRequest">) {
  const description = await mergeRequest.describe();
  const [change, background] = await Promise.all([
    mergeRequest.change(description.revision),
    mergeRequest.background(description, description.revision),
  ]);
  return { description, change, background };
}
