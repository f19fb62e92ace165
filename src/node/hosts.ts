import { PLATFORMS } from "../../platforms/index.ts";
import { failedWith, type Host, HostError, type Network, type Variables } from "../ports/platform.ts";

/** Finds the central settings repository for a checkout, by trying each host that has a token. */
export function repositoryFinder(variables: Variables, network: Network): Host["repositoryNamed"] {
  return async (name) => {
    for (const platform of PLATFORMS.filter((one) => one.isConfigured(variables))) {
      try {
        return await platform.connect(variables, network).repositoryNamed(name);
      } catch (error) {
        if (!failedWith(error, "not-found", "forbidden")) throw error;
      }
    }
    throw new HostError("not-found", `No configured host has ${name}.`);
  };
}
