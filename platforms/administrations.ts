import type { Administration } from "../src/ports/platform.ts";
import { azureDevOpsAdministration } from "./azure-devops/setup.ts";
import { gitlabAdministration } from "./gitlab/setup.ts";

/**
 * Separate from `PLATFORMS`, to keep set-up code out of the Worker's bundle. An address goes to the first entry that
 * owns it. Azure DevOps comes first, because its URL may lie under GitLab's.
 */
export const ADMINISTRATIONS: readonly Administration[] = [azureDevOpsAdministration, gitlabAdministration];
