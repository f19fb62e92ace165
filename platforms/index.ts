import type { Platform } from "../src/ports/platform.ts";
import { azureDevOps } from "./azure-devops/index.ts";
import { gitlab } from "./gitlab/index.ts";

export const PLATFORMS: readonly Platform[] = [gitlab, azureDevOps];
