/** The newest version of the REST API that the adapter is written to. */
export const API_VERSION = "7.1";
export const PULL_REQUESTS_ROUTE = "9946fd70-0d40-406e-b686-b4744cbbcc37";

const REPOSITORY = "{project}/_apis/git/repositories/{repositoryId}";
const PULL_REQUEST = `${REPOSITORY}/pullRequests/{pullRequestId}`;
const COMMENT = `${PULL_REQUEST}/threads/{threadId}/comments/{commentId}`;

/** The documented address of each route in use, by the id that the SDK knows it by. A new call needs its row. */
const TEMPLATES = {
  "225f7195-f9c7-4d14-ab28-a83f7ff77e1f": REPOSITORY,
  "2d874a60-a811-4f62-9c9f-963a6ea0a55b": `${REPOSITORY}/refs`,
  "c2570c3b-5b3f-41b8-98bf-5407bfde8d58": `${REPOSITORY}/commits/{commitId}`,
  "7b28e929-2c99-405d-9c5c-6167a06e6816": `${REPOSITORY}/blobs/{sha1}`,
  "fb93c0db-47ed-4a31-8c20-47552878fb44": `${REPOSITORY}/items`,
  [PULL_REQUESTS_ROUTE]: PULL_REQUEST,
  "d43911ee-6958-46b0-a42b-8445b8a0d004": `${PULL_REQUEST}/iterations`,
  "4216bdcf-b6b1-4d59-8b82-c34cc183fc8b": `${PULL_REQUEST}/iterations/{iterationId}/changes`,
  "52823034-34a8-4576-922c-8d8b77e9e4c4": `${PULL_REQUEST}/commits`,
  "f22387e3-984e-4c52-9c6d-fbb8f14c812d": `${PULL_REQUEST}/labels`,
  "0a637fcc-5370-4ce8-b0e8-98091f5f9482": `${PULL_REQUEST}/workitems`,
  "b5f6bb4f-8d1e-4d79-8d11-4c9172c99c35": `${PULL_REQUEST}/statuses`,
  "ab6e2e5d-a0b7-4153-b64a-a4efe0d49449": `${PULL_REQUEST}/threads/{threadId}`,
  "965a3ec7-5ed8-455a-bdcb-835a5ea7fe7b": COMMENT,
  "5f2e2851-1389-425b-a00b-fb2adb3ef31b": `${COMMENT}/likes`,
};

/** Stands in for the server's reply to `OPTIONS _apis/git`, which the SDK would wait for before its first call. */
export const DOCUMENTED_ROUTES = JSON.stringify({
  value: Object.entries(TEMPLATES).map(([id, routeTemplate]) => {
    return { id, area: "git", routeTemplate, maxVersion: API_VERSION, releasedVersion: API_VERSION };
  }),
});
