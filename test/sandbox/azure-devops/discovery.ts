import { list, Refusal } from "./http.ts";
import type { Server } from "./state.ts";

const R = "{project}/_apis/{area}/repositories/{repositoryId}";
const P = `${R}/pullRequests/{pullRequestId}`;
const COMMENT = `${P}/threads/{threadId}/comments/{commentId}`;

/** Id, area, resource name, resource version and route template. */
const TABLE = `
00d9565f-ed9c-4a06-9a50-00e7896ccab4 Location ConnectionData 1 _apis/{resource}
e81700f7-3be2-46de-8624-2eb35882fcaa Location ResourceAreas 1 _apis/{resource}/{areaId}
dd3b8bd6-c7fc-4cbd-929a-933d9c011c9d Security Permissions 2 _apis/{resource}/{securityNamespaceId}/{permissions}
fc50d02a-849f-41fb-8af1-0a5216103269 hooks subscriptions 1 _apis/{area}/{resource}/{subscriptionId}
0c62d343-21b0-4732-997b-017fde84dc28 hooks notifications 1 _apis/{area}/subscriptions/{subscriptionId}/{resource}
72c7ddf8-2cdc-4f60-90cd-ab71c14a399b wit workItems 3 {project}/_apis/{area}/{resource}/{id}
225f7195-f9c7-4d14-ab28-a83f7ff77e1f git repositories 1 {project}/_apis/{area}/{resource}/{repositoryId}
2d874a60-a811-4f62-9c9f-963a6ea0a55b git refs 2 ${R}/{resource}/{*filter}
c2570c3b-5b3f-41b8-98bf-5407bfde8d58 git commits 2 ${R}/{resource}/{commitId}
7b28e929-2c99-405d-9c5c-6167a06e6816 git blobs 1 ${R}/{resource}/{sha1}
fb93c0db-47ed-4a31-8c20-47552878fb44 git items 1 ${R}/{resource}/{*path}
9946fd70-0d40-406e-b686-b4744cbbcc37 git pullRequests 2 ${R}/{resource}/{pullRequestId}
d43911ee-6958-46b0-a42b-8445b8a0d004 git pullRequestIterations 2 ${P}/iterations/{iterationId}
4216bdcf-b6b1-4d59-8b82-c34cc183fc8b git pullRequestIterationChanges 1 ${P}/iterations/{iterationId}/changes
52823034-34a8-4576-922c-8d8b77e9e4c4 git pullRequestCommits 1 ${P}/commits
f22387e3-984e-4c52-9c6d-fbb8f14c812d git pullRequestLabels 1 ${P}/labels/{labelIdOrName}
0a637fcc-5370-4ce8-b0e8-98091f5f9482 git pullRequestWorkItems 1 ${P}/workitems
b5f6bb4f-8d1e-4d79-8d11-4c9172c99c35 git pullRequestStatuses 2 ${P}/statuses/{statusId}
ab6e2e5d-a0b7-4153-b64a-a4efe0d49449 git pullRequestThreads 1 ${P}/threads/{threadId}
965a3ec7-5ed8-455a-bdcb-835a5ea7fe7b git pullRequestThreadComments 1 ${COMMENT}
5f2e2851-1389-425b-a00b-fb2adb3ef31b git pullRequestCommentLikes 1 ${COMMENT}/likes`;

const LOCATIONS = TABLE.trim()
  .split("\n")
  .map((row) => row.split(" "))
  .map(([id, area, resourceName, version, routeTemplate]) => {
    return { id, area, resourceName, routeTemplate, resourceVersion: Number(version) };
  });

/** The project and a route's last value may be left out, and letter case does not matter. */
const PATTERNS = LOCATIONS.map(({ area, resourceName, routeTemplate }) => {
  const source = `/${routeTemplate}`
    .replace("{area}", area)
    .replace("{resource}", resourceName)
    .replace("/{project}", "(?:/(?<project>[^/]+))?")
    .replace(/\/\{\*(\w+)\}$/, "(?:/(?<$1>.+))?")
    .replace(/\/\{(\w+)\}$/, "(?:/(?<$1>[^/]+))?")
    .replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
  return { area, resourceName, pattern: new RegExp(`^${source}$`, "i") };
});

export function locate(pathname: string) {
  for (const { area, resourceName, pattern } of PATTERNS) {
    const match = pattern.exec(pathname);
    if (!match) continue;
    const parts = Object.entries(match.groups ?? {}).filter(([, value]) => value !== undefined);
    const path = Object.fromEntries(parts.map(([name, value]) => [name, decodeURIComponent(value)]));
    return { area, resourceName, path };
  }
}

function versionsOf({ quirks }: Server) {
  const { serverVersion } = quirks;
  return { minVersion: "1.0", maxVersion: serverVersion ?? "7.2", releasedVersion: serverVersion ?? "7.1" };
}

/** The reply to `OPTIONS _apis/{area}`. */
export function describeArea(server: Server, area = ""): Response {
  const { without = [], listsMissingRoutes } = server.quirks;
  const rows = LOCATIONS.filter((row) => [row.area.toLowerCase(), ""].includes(area.toLowerCase()))
    .filter(({ resourceName }) => listsMissingRoutes || !without.includes(resourceName))
    .map((row) => ({ ...row, ...versionsOf(server) }));
  return list(rows);
}

export function checkVersion(server: Server, query: URLSearchParams, accept: string): void {
  const version = query.get("api-version") ?? /api-version=([\w.-]+)/.exec(accept)?.[1];
  if (!version) throw new Refusal(400, "VssVersionNotSpecifiedException", "No api-version was supplied.");
  const { maxVersion, releasedVersion } = versionsOf(server);
  if (Number.parseFloat(version) > Number(version.includes("-preview") ? maxVersion : releasedVersion)) {
    throw new Refusal(400, "VssVersionOutOfRangeException", `The REST API version ${version} is out of range.`);
  }
}
