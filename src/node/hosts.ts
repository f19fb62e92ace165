import { PLATFORMS } from "../../platforms/index.ts";
import { failedWith, HostError, type Network, type Variables } from "../ports/platform.ts";
import type { WorkspaceInput } from "../review/input/workspace.ts";

/** Finds the central settings repository for a checkout, by trying each host that has a token. */
export function repositoryFinder(variables: Variables, network: Network): WorkspaceInput["repositoryNamed"] {
  return async (name, host) => {
    for (const platform of PLATFORMS.filter((one) => (!host || one.name === host) && one.isConfigured(variables))) {
      try {
        return await platform.connect(variables, network).repositoryNamed(name);
      } catch (error) {
        if (!failedWith(error, "not-found", "forbidden")) throw error;
      }
    }
    throw new HostError("not-found", `No configured host has ${name}.`);
  };
}
