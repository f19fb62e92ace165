import type { Administration } from "../src/ports/platform.ts";
import { azureDevOpsAdministration } from "./azure-devops/setup.ts";
import { gitlabAdministration } from "./gitlab/setup.ts";

/**
 * Apart from `PLATFORMS`, to keep set-up out of the Worker's bundle. The first to own an address gets it, and a GitLab
 * may own a whole origin under which a collection lies.
 */
export const ADMINISTRATIONS: readonly Administration[] = [azureDevOpsAdministration, gitlabAdministration];
