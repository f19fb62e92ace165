import { HostError, type Variables } from "../../src/ports/platform.ts";
import { encodeSegment } from "../common/url-segment.ts";

/** What a web address under the configured server names. */
export interface WebLocation {
  project: string | null;
  repository: string | null;
  pullRequest: number | null;
}

const EXAMPLES = "such as https://dev.azure.com/ORGANIZATION or https://SERVER/tfs/COLLECTION";

/** The organization's or collection's URL, encoded and without a final slash. */
export function baseUrlOf(variables: Variables): string {
  const url = parse(variables.AZURE_DEVOPS_URL ?? "");
  if (!url) throw new HostError("misconfigured", `AZURE_DEVOPS_URL must be a web address, ${EXAMPLES}.`);
  if (url.hostname === "dev.azure.com" && segmentsOf(url).length !== 1) {
    throw new HostError("misconfigured", `AZURE_DEVOPS_URL must end with the organization's name, ${EXAMPLES}.`);
  }
  return [url.origin, ...segmentsOf(url).map(encodeSegment)].join("/");
}

export function wrongBaseUrl(baseUrl: string): HostError {
  return new HostError(
    "misconfigured",
    `There is no Azure DevOps API at ${baseUrl}. Set AZURE_DEVOPS_URL to the organization or collection, without a project, ${EXAMPLES}.`,
  );
}

export function repositoryUrl(baseUrl: string, project: string, repository: string): string {
  return `${baseUrl}/${encodeSegment(project)}/_git/${encodeSegment(repository)}`;
}

/** Null unless the address is under the configured server, by either of a cloud organization's two names. */
export function webLocation(address: string, variables: Variables): WebLocation | null {
  const [url, base] = [parse(address), parse(variables.AZURE_DEVOPS_URL ?? "")];
  if (!url || !base) return null;
  const [names, prefix] = [canonicalNames(url), canonicalNames(base)];
  if (!prefix.every((name, index) => name.toLowerCase() === names[index]?.toLowerCase())) return null;
  const rest = names.slice(prefix.length).filter((name) => !["_optimized", "_full"].includes(name));
  const git = rest.findIndex((name) => name.toLowerCase() === "_git");
  const [repository = null, page = "", number = ""] = git < 0 ? [] : rest.slice(git + 1);
  // A repository that has its project's name is also served without the project.
  const project = rest[0] && !rest[0].startsWith("_") ? rest[0] : repository;
  const isPullRequest = page.toLowerCase() === "pullrequest" && /^[1-9]\d{0,9}$/.test(number);
  return { project, repository, pullRequest: isPullRequest ? Number(number) : null };
}

/** The organization's name in lower case. Null for any server but the cloud service. */
export function cloudOrganization(address: string): string | null {
  const url = parse(address);
  const [origin, organization] = url ? canonicalNames(url) : [];
  return origin === "https://dev.azure.com" ? (organization?.toLowerCase() ?? null) : null;
}

function canonicalNames(url: URL): string[] {
  const segments = segmentsOf(url);
  const organization = /^([^.]+)\.visualstudio\.com$/.exec(url.hostname)?.[1];
  if (!organization) return [url.origin, ...segments];
  const skipped = segments[0]?.toLowerCase() === "defaultcollection" ? 1 : 0;
  return ["https://dev.azure.com", organization, ...segments.slice(skipped)];
}

function segmentsOf(url: URL): string[] {
  return url.pathname.split("/").filter(Boolean).map(decode);
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function parse(address: string): URL | null {
  const url = URL.canParse(address.trim()) ? new URL(address.trim()) : null;
  return url && ["http:", "https:"].includes(url.protocol) ? url : null;
}
