import { describe, expect, it } from "vitest";
import { PRINCIPAL } from "../../sandbox/azure-devops/sign-in.ts";
import { repositoryWith } from "../harness.ts";
import { administration, connectAzure, platform, readAll } from "./harness.ts";

const { repository, base, head } = repositoryWith({ "app.ts": "old\n" }, { "app.ts": "new\n" });
const open = (options = {}) => connectAzure({ repository, ...options });
const failure = (failure, cause) => ({ failure, message: expect.stringMatching(cause) });

/** The same pull request, with other variables or at another address. */
function reach({ fake, network, remote, eventOf }, variables, address = {}) {
  const connection = platform.connect({ ...fake.variables, ...variables }, network);
  return connection.mergeRequest({ ...eventOf(remote.opened).address, ...address });
}

describe("kinds of server", () => {
  it.each([
    ["https://dev.azure.com/acme", {}],
    ["https://acme.visualstudio.com", {}],
    ["https://proxy.test/acme", { withoutDiscovery: true }],
    ["https://acme.visualstudio.com/DefaultCollection/", {}],
    ["http://tfs.test:8080/tfs/Main Collection", { serverVersion: "5.0" }],
    ["https://tfs.test/Größe", { serverVersion: "7.0" }],
  ])("reads and writes at %s, by a hook's ids and by a web address", async (url, quirks) => {
    const world = open({ url, project: "My Shop/R&D größe", ...quirks });
    const variables = { AZURE_DEVOPS_URL: ` ${url}\n` };
    world.remote.linkWorkItem({ "System.Title": "Refunds" });
    for (const address of [{}, administration.locate(world.remote.url, variables)]) {
      const mergeRequest = reach(world, variables, address);
      const { description, change, background } = await readAll({ mergeRequest });
      expect(description).toMatchObject({ project: "My Shop/R&D größe", url: world.remote.url });
      expect([change.files.length, background.issues.length]).toEqual([1, 1]);
      await mergeRequest.post("Report", { kind: "comment" });
    }
    expect(world.remote.threads()).toHaveLength(2);
  });

  it("asks an older server for its version once, and saves a first write once", async () => {
    const { mergeRequest, network, remote } = open({ serverVersion: "6.0" });
    await Promise.all([mergeRequest.post("Report", { kind: "comment" }), readAll({ mergeRequest })]);
    expect(network.requests.filter((request) => request.startsWith("OPTIONS"))).toHaveLength(1);
    expect(remote.threads()).toHaveLength(1);
  });

  it.each([
    ["https://dev.azure.com/acme/shop/_git/api/pullrequest/7?_a=files", "shop/api"],
    ["https://acme@dev.azure.com/ACME/My%20Shop/_git/api/pullRequest/7/", "My Shop/api"],
    ["https://acme.visualstudio.com/DefaultCollection/shop/_git/api/pullrequest/7", "shop/api"],
    ["https://acme.visualstudio.com/_git/shop/pullrequest/7", "shop/shop"],
    ["https://dev.azure.com/acme-two/shop/_git/api/pullrequest/7", undefined],
  ])("locates %s", (url, expected) => {
    const address = administration.locate(url, { AZURE_DEVOPS_URL: "https://dev.azure.com/acme" });
    expect(address).toEqual(expected ? { repository: expected, number: 7 } : null);
  });

  it("names a fork's branch, and not the pull request's own ref", async () => {
    expect((await connectAzure({ repository }, { fork: true }).mergeRequest.describe()).sourceBranch).toBe("feature");
  });

  it("sends the extra headers with every request", async () => {
    const world = open();
    const sent = new Set();
    world.network.interfere = ({ headers }) => void sent.add(headers.get("cf-access-client-id"));
    await readAll({ mergeRequest: reach(world, { AZURE_DEVOPS_HEADERS: '{"CF-Access-Client-Id": "gate"}' }) });
    expect([...sent]).toEqual(["gate"]);
  });
});

describe("a service principal", () => {
  it("signs in once for all requests", async () => {
    const world = open({ entra: true });
    expect(platform.isConfigured(world.fake.variables)).toBe(true);
    expect((await readAll(world)).change.files).toHaveLength(1);
    expect(world.network.requests.filter((request) => request.includes("/oauth2/"))).toHaveLength(1);
  });

  it("names a wrong secret, a missing variable and a principal that the organization does not know", async () => {
    const world = open({ entra: true });
    const refusal = failure("unauthorized", /AADSTS7000215.*AZURE_CLIENT_SECRET/);
    await expect(reach(world, { AZURE_CLIENT_SECRET: "old" }).describe()).rejects.toMatchObject(refusal);
    expect(() => reach(world, { AZURE_TENANT_ID: "" })).toThrow(/AZURE_TENANT_ID/);
    world.fake.token.state = "expired";
    await expect(world.mergeRequest.describe()).rejects.toThrow(/Add the service principal/);
    await expect(reach(world, { AZURE_DEVOPS_TOKEN: "set" }).describe()).rejects.toThrow(/AZURE_DEVOPS_TOKEN.*remove/);
  });

  it.each([401, 403])("is not told to add a scope after %i, since it has none", async (missingScopeStatus) => {
    const { fake, mergeRequest } = open({ entra: true, missingScopeStatus });
    fake.token.state = "read-only";
    await expect(mergeRequest.post("Report", { kind: "comment" })).rejects.toThrow(/^(?!.*scope).*Contributors/);
  });

  it("does not displace the token when it is there for Microsoft Foundry", async () => {
    const world = open();
    const mergeRequest = reach(world, { ...PRINCIPAL, MODEL_PROVIDER: "Foundry" });
    expect((await mergeRequest.conversation()).self).toEqual(world.fake.people.bot);
  });
});

describe("failures", () => {
  const reads = (mergeRequest) => [
    mergeRequest.describe(),
    mergeRequest.change({ base, head }),
    mergeRequest.conversation(),
    mergeRequest.repository.readFiles(head, ["app.ts"]),
    mergeRequest.repository.listFiles(head, ""),
  ];
  const expectAll = (requests, error) =>
    Promise.all(requests.map((request) => expect(request).rejects.toMatchObject(error)));

  it.each([undefined, "redirect", "401", "anonymous"])("names an expired token that gets %s", async (expiredAs) => {
    const { fake, mergeRequest, afresh } = open({ expiredAs });
    await mergeRequest.describe();
    fake.token.state = "expired";
    await expectAll([...reads(mergeRequest), ...reads(afresh())], failure("unauthorized", /AZURE_DEVOPS_TOKEN/));
  });

  it.each([undefined, 403])("names a missing scope that gets %s", async (missingScopeStatus) => {
    const { fake, mergeRequest } = open({ missingScopeStatus });
    fake.token.state = "read-only";
    await expectAll([mergeRequest.post("Report", { kind: "comment" })], failure("forbidden", /Code \(Read & write\)/));
  });

  it("names the permission that a low role lacks", async () => {
    const { fake, mergeRequest } = open();
    fake.token.state = "low-role";
    await expectAll([mergeRequest.post("Report", { kind: "comment" })], failure("forbidden", /PullRequestContribute/));
  });

  it("names a base URL that ends with a project, though git's routes answer there", async () => {
    const mergeRequest = reach(open(), { AZURE_DEVOPS_URL: "https://azure.test/acme/shop" });
    const cause = failure("misconfigured", /AZURE_DEVOPS_URL.*without a project/);
    await expectAll([mergeRequest.describe(), mergeRequest.conversation()], cause);
  });

  it.each(["https://azure.test", "https://azure.test/other"])("names the wrong base URL %s", (url) =>
    expectAll(reads(reach(open(), { AZURE_DEVOPS_URL: url })), failure("misconfigured", /AZURE_DEVOPS_URL/)),
  );

  it.each(["dev.azure.com/acme", "https://dev.azure.com", "https://dev.azure.com/acme/shop"])(
    "refuses the base URL %s before any request",
    (url) => expect(() => reach(open(), { AZURE_DEVOPS_URL: url })).toThrow(/AZURE_DEVOPS_URL must/),
  );

  it("names a missing project, repository, pull request and commit", async () => {
    const world = open();
    await expectAll(reads(reach(world, {}, { repository: "none/api" })), failure("not-found", /project does not/));
    await expectAll(reads(reach(world, {}, { repository: "shop/none" })), failure("not-found", /Git repository/));
    await expectAll([reach(world, {}, { number: 9 }).describe()], failure("not-found", /pull request was not/));
    const files = world.mergeRequest.repository;
    const lost = "f".repeat(40);
    await expectAll([files.readFiles(lost, ["app.ts"]), files.listFiles(lost, "")], failure("not-found", /resolved/));
  });

  it("does not take a missing file for a missing repository, whatever its name", async () => {
    const paths = ["RepositoryNotFoundException.java", "docs/TF401019.md"];
    expect((await open().mergeRequest.repository.readFiles(head, paths)).size).toBe(0);
  });

  it.each([
    ["https://new.test/acme/_apis/git/repositories/login?key=hush", /https:\/\/new\.test(?!.*hush).*AZURE_DEVOPS_URL/],
    ["https://gate.test/oauth2/start", /AZURE_DEVOPS_HEADERS/],
  ])("names the fix for a redirect to %s", async (location, fix) => {
    const { mergeRequest, network } = open();
    network.interfere = () => Response.redirect(location, 302);
    await expect(mergeRequest.describe()).rejects.toThrow(fix);
  });

  it("names the fix for a gateway's 403, a hidden repository and hidden service hooks", async () => {
    const world = open();
    const { fake, network } = world;
    await expect(reach(world, {}, { repository: "shop/none" }).describe()).rejects.toThrow(/Check the address.*Basic/);
    network.interfere = ({ url }) => (url.includes("/hooks/") ? Response.json({}, { status: 403 }) : undefined);
    const [change] = await administration.ensureWebhooks(fake.projectUrl, "", true, fake.variables, network);
    expect(change.detail).toMatch(/^(?!.*Contributors).*Project Administrators/);
    network.interfere = () => new Response("<html>", { status: 403 });
    await expect(world.mergeRequest.describe()).rejects.toThrow(/AZURE_DEVOPS_HEADERS/);
  });

  it.each([
    ["a 404", () => new Response("", { status: 404 }), "not-found"],
    ["a gateway's page", () => new Response("<html>Sign in</html>"), "unavailable"],
  ])("does not read %s as an empty change", async (_, reply, failure) => {
    const { mergeRequest, network } = open();
    network.interfere = ({ url }) => (url.includes("/changes") ? reply() : undefined);
    await expectAll([mergeRequest.change({ base, head })], { failure });
  });

  it("keeps a reply that asks for a pause, and pauses", async () => {
    const { mergeRequest, network } = open();
    const pauses = [];
    network.sleep = async (milliseconds) => void pauses.push(milliseconds);
    network.interfere = async (_, pass) => new Response((await pass()).body, { headers: { "retry-after": "2" } });
    await mergeRequest.post("Report", { kind: "comment" });
    expect([network.requests.length, pauses]).toEqual([1, [2000]]);
  });
});
