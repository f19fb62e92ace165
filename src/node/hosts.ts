import { PLATFORMS } from "../../platforms/index.ts";
import type { CommandContext } from "../cli/context/context.ts";
import { failedWith, type Host, HostError } from "../ports/platform.ts";

/** A checkout belongs to no host, so the central settings repository is looked for on each that has a token. */
export function repositoryFinder({ deployment: { variables }, shell }: CommandContext): Host["repositoryNamed"] {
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
