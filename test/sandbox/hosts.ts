import { azureDevOps } from "../../platforms/azure-devops/index.ts";
import { azureDevOpsAdministration } from "../../platforms/azure-devops/setup.ts";
import { gitlab } from "../../platforms/gitlab/index.ts";
import { gitlabAdministration } from "../../platforms/gitlab/setup.ts";
import type { Administration, Platform } from "../../src/ports/platform.ts";
import { createFakeAzureDevOps } from "./azure-devops/index.ts";
import type { FakeHost, FakeHostOptions } from "./fake-host.ts";
import { createFakeGitLab } from "./gitlab/index.ts";

export interface HostUnderTest {
  name: FakeHost["name"];
  platform: Platform;
  administration: Administration;
  create(options: FakeHostOptions): FakeHost;
}

/** Each adapter with its fake. A new host is one more row. */
export const HOSTS: HostUnderTest[] = [
  { name: "gitlab", platform: gitlab, administration: gitlabAdministration, create: createFakeGitLab },
  {
    name: "azure-devops",
    platform: azureDevOps,
    administration: azureDevOpsAdministration,
    create: createFakeAzureDevOps,
  },
];
