import { describe, expect, it } from "vitest";
import { gitlab } from "../../../platforms/gitlab/index.ts";
import { gitlabAdministration as administration } from "../../../platforms/gitlab/setup.ts";
import { repositoryWith } from "../harness.ts";
import { connectGitLab, refusal } from "./harness.ts";

const WORKER = "https://worker.test/";
const { repository } = repositoryWith({ "a.txt": "a\n" });

function open(quirks = {}) {
  const world = connectGitLab({ repository, otherRepositories: { "shop/web/site": repository }, ...quirks });
  const { fake, network } = world;
  const variables = (changes) => ({ ...fake.variables, ...changes });
  return {
    ...world,
    setUp: (url = fake.projectUrl, changes = {}) =>
      administration.ensureWebhooks(url, WORKER, false, variables(changes), network),
    diagnose: (url = fake.projectUrl) => administration.diagnose(url, WORKER, fake.variables, network),
    describeWith: async (changes) =>
      gitlab.connect(variables(changes), network).mergeRequest({ repository: "shop/api", number: 1 }).describe(),
  };
}

describe("GitLab's variables", () => {
  it.each([
    { GITLAB_URL: " https://gitlab.test/gitlab/ " },
    { GITLAB_URL: "https://gitlab.test/gitlab/api/v4" },
    { GITLAB_TOKEN: "sandbox-gitlab-token\r\n" },
  ])("work as people paste them: %j", async (changes) => {
    const { describeWith } = open({ url: "https://gitlab.test/gitlab" });
    expect((await describeWith(changes)).project).toBe("shop/api");
  });

  it.each([
    [{ GITLAB_URL: "https://gitlab.test" }, /GITLAB_URL.*sub-path/],
    [{ GITLAB_URL: "gitlab.test" }, /GITLAB_URL.*https:/],
    [{ GITLAB_TOKEN: "Bearer abc" }, /GITLAB_TOKEN holds a space/],
    [{ GITLAB_TOKEN: "wrong" }, /rejected the token.*GITLAB_TOKEN/],
    [{ GITLAB_HEADERS: "{oops" }, /GITLAB_HEADERS/],
  ])("name the fix for %j", async (changes, message) => {
    await expect(open({ url: "https://gitlab.test/gitlab" }).describeWith(changes)).rejects.toThrow(message);
  });

  it.each([
    [401, {}, /GITLAB_HEADERS/],
    [403, {}, /GITLAB_HEADERS/],
    [301, { location: "https://gitlab.test/api/v4/projects/81/merge_requests/1" }, /renamed or moved.*new path/],
    [301, { location: "https://new.test/api/v4/user?key=hush" }, /https:\/\/new\.test(?!.*hush).*GITLAB_URL/],
  ])("name the fix for a web page with %i and %j", async (status, headers, fix) => {
    const { describeWith, answer } = open();
    answer(/./, () => new Response("<html>", { status, headers }));
    await expect(describeWith({})).rejects.toThrow(fix);
  });

  it("add a gateway's headers to every request", async () => {
    const { describeWith, network } = open();
    const seen = new Set();
    network.interfere = ({ headers }) => void seen.add(headers.get("cf-access-client-id"));
    await describeWith({ GITLAB_HEADERS: '{"CF-Access-Client-Id": "id"}' });
    expect([...seen]).toEqual(["id"]);
  });

  it("keep the token out of an error that quotes it", async () => {
    const { mergeRequest, answer, fake } = open();
    answer(/./, refusal(400, `Bad header ${fake.variables.GITLAB_TOKEN}`));
    await expect(mergeRequest.describe()).rejects.toThrow("Bad header [token]");
  });
});

describe("a GitLab address", () => {
  it.each(["a/b/c/-/merge_requests/7", "a/b/c/-/merge_requests/7/diffs#note_1", "a/b/c/merge_requests/7.diff"])(
    "is found in %s",
    (page) => {
      const variables = { GITLAB_URL: "https://gitlab.test" };
      expect(administration.locate(`https://gitlab.test/${page}`, variables)).toEqual({
        repository: "a/b/c",
        number: 7,
      });
    },
  );

  it("is the target project's in a fork's pipeline", () => {
    const job = {
      CI_SERVER_URL: "https://gitlab.test",
      CI_PROJECT_URL: "https://gitlab.test/fork/api",
      CI_MERGE_REQUEST_PROJECT_URL: "https://gitlab.test/shop/api",
      CI_MERGE_REQUEST_IID: "7",
    };
    expect(administration.detectJob(job)).toEqual({
      url: "https://gitlab.test/shop/api/-/merge_requests/7",
      implied: { GITLAB_URL: "https://gitlab.test" },
    });
  });
});

describe("set-up on GitLab", () => {
  const targets = (changes) => changes.map(({ target, action }) => `${action} ${target}`);

  it.each([".git", "/", ".git/", "/-/merge_requests/1", "/-/tree/main"])(
    "takes a project's URL with %s",
    async (end) => {
      const { setUp, fake } = open();
      expect(targets(await setUp(fake.projectUrl + end))).toEqual(["created shop/api"]);
    },
  );

  it("gives a group one webhook, which doctor finds from a project", async () => {
    const { setUp, diagnose } = open();
    expect(targets(await setUp("https://gitlab.test/groups/shop"))).toEqual(["created shop"]);
    expect((await diagnose()).map(({ state }) => state)).toEqual(["ok", "ok", "ok", "ok", "ok"]);
  });

  it("gives each project its own without Premium, and goes on past one that fails", async () => {
    const { setUp, answer } = open({ without: ["group-hooks"] });
    answer(/projects\/42\/hooks/, refusal(403));
    const changes = await setUp("https://gitlab.test/shop");
    expect(targets(changes)).toEqual(["failed shop/api", "created shop/web/site"]);
    expect(changes[0].detail).toContain("Maintainer");
  });

  it.each([
    [{ plan: "free" }, ["created shop/api", "created shop/web/site"]],
    [{ plan: "default" }, ["created shop/api", "created shop/web/site"]],
    [{ plan: "default", license: { plan: "premium", isShown: true } }, ["created shop"]],
  ])("makes only webhooks that are known to fire, with %j", async (quirks, made) => {
    const { setUp, diagnose } = open(quirks);
    expect(targets(await setUp("https://gitlab.test/shop"))).toEqual(made);
    expect((await diagnose()).filter(({ state }) => state !== "ok")).toEqual([]);
  });

  it.each([
    [{ plan: "free" }, "failed", "created shop/api"],
    [{ plan: "default" }, "failed", "created shop/api"],
    [{ plan: "default", license: { plan: "premium", isShown: false } }, "ok", "updated shop"],
  ])("trusts an earlier group webhook only if it fires, with %j", async (quirks, state, change) => {
    const { setUp, diagnose, fake, remote } = open();
    await setUp("https://gitlab.test/shop");
    await diagnose();
    Object.assign(fake.quirks, quirks);
    remote.comment("member", "Hello");
    expect((await diagnose()).find(({ subject }) => subject === "webhook").state).toBe(state);
    expect(targets(await setUp("https://gitlab.test/shop"))[0]).toBe(change);
  });

  it.each([20, 0])("keeps within the rate limit, with %i requests left in the minute", async (requestsLeft) => {
    const names = Array.from({ length: 30 }, (_, index) => [`shop/p${index}`, repository]);
    const { setUp, fake, network } = open({ plan: "free", requestsLeft, otherRepositories: Object.fromEntries(names) });
    network.sleep = async () => {
      await new Promise(setImmediate);
      fake.quirks.requestsLeft = 20;
    };
    await setUp("https://gitlab.test/shop");
    expect(fake.webhooks()).toHaveLength(31);
    // Three to find the group's tier, one to list it, two for each project, and any that was refused.
    expect(network.requests).toHaveLength(4 + 62 + (requestsLeft ? 0 : 1));
  });

  it("removes a group's webhook and those of its projects", async () => {
    const { setUp, fake, network } = open();
    await setUp("https://gitlab.test/shop");
    await setUp();
    const changes = await administration.removeWebhooks(
      "https://gitlab.test/shop",
      null,
      false,
      fake.variables,
      network,
    );
    expect([targets(changes), fake.webhooks()]).toEqual([["removed shop", "removed shop/api"], []]);
  });

  it("registers a signing token, and proves it with a signed probe", async () => {
    const { setUp, fake, remote } = open({ webhookSecret: `whsec_${Buffer.alloc(32, 7).toString("base64")}` });
    await setUp();
    expect(fake.webhooks()[0].secret).toBe(fake.variables.GITLAB_WEBHOOK_SECRET);
    for (const { headers, body } of [remote.opened, await administration.probe(fake.variables)]) {
      expect(headers).not.toHaveProperty("x-gitlab-token");
      expect(await gitlab.authenticate(new Headers(headers), Buffer.from(body), fake.variables)).toBe(true);
    }
  });

  it("sends nothing for an address on another server", async () => {
    const { setUp, network } = open();
    await expect(setUp("https://other.test/shop/api")).rejects.toThrow(/GITLAB_URL/);
    expect(network.requests).toEqual([]);
  });
});

describe("doctor on GitLab", () => {
  it("finds a webhook whose secret is not the Worker's", async () => {
    const { setUp, diagnose } = open();
    await setUp(undefined, { GITLAB_WEBHOOK_SECRET: "stale" });
    expect((await diagnose()).at(-1)).toMatchObject({ subject: "webhook secret", state: "failed" });
  });

  it("finds a Worker that GitLab cannot reach", async () => {
    const { setUp, diagnose, answer } = open();
    await setUp();
    answer(/\/(events|push_events)$/, () => Response.json([{ response_status: "internal error" }]));
    expect((await diagnose()).at(-1)).toMatchObject({ state: "failed", detail: expect.stringContaining(WORKER) });
  });

  it("checks each project of a group", async () => {
    const { setUp, diagnose } = open();
    await setUp();
    expect(
      (await diagnose("https://gitlab.test/shop")).slice(2).map(({ subject, state }) => `${subject} ${state}`),
    ).toEqual([
      "role in shop/api ok",
      "webhook in shop/api ok",
      "webhook secret in shop/api ok",
      "role in shop/web/site ok",
      "webhook in shop/web/site failed",
    ]);
  });

  it("names the fix for an address that the token cannot see, as set-up does", async () => {
    const { setUp, diagnose } = open();
    const [url, fix] = ["https://gitlab.test/shop/none", /no project or group shop\/none.*Developer/];
    expect((await diagnose(url)).at(-1)).toMatchObject({ state: "failed", detail: expect.stringMatching(fix) });
    await expect(setUp(url)).rejects.toThrow(fix);
  });

  it.each([
    [{ merge_pipelines_enabled: true, only_allow_merge_if_pipeline_succeeds: true }, "unknown", "not enforced"],
    [{ only_allow_merge_if_pipeline_succeeds: false }, "ok", "holds up no merge"],
    [{ only_allow_merge_if_pipeline_succeeds: true }, "ok", "holds up the merge"],
  ])("says whether the status holds up a merge in a project with %j", async (settings, state, words) => {
    const { diagnose, answer } = open();
    answer(/projects\/shop%2Fapi$/, async (pass) => Response.json({ ...(await (await pass()).json()), ...settings }));
    expect(await diagnose()).toContainEqual({ subject: "status", state, detail: expect.stringContaining(words) });
  });

  it("gives the token's expiry date, and refuses one that can only read", async () => {
    const { connection, fake } = open({ tokenExpiresAt: "2027-03-01" });
    expect((await connection.checkToken()).expiresAt).toBe("2027-03-01");
    fake.token.state = "read-only";
    await expect(connection.checkToken()).rejects.toThrow(/api scope/);
  });

  it("says what it cannot know", async () => {
    const { answer, diagnose } = open();
    answer(/hooks|personal_access_tokens/, refusal(403));
    const states = (await diagnose()).map(({ subject, state }) => `${subject} ${state}`);
    expect(states).toEqual(["token ok", "scope unknown", "role ok", "webhook unknown"]);
  });
});
