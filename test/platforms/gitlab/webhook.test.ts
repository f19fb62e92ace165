import { afterEach, describe, expect, it, vi } from "vitest";
import { gitlab } from "../../../platforms/gitlab/index.ts";

const SIGNING_TOKEN = `whsec_${Buffer.from(Array.from({ length: 32 }, (_, byte) => byte)).toString("base64")}`;
const SIGNATURE = "v1,fV2l85+ey59GXgi3JMdK0JaGevqFh3vBTfk0QMnHrDE=";
const SENT_AT = 1_700_000_000;

const accepts = (secret, headers, body = '{"a":1}') =>
  gitlab.authenticate(new Headers(headers), new TextEncoder().encode(body), { GITLAB_WEBHOOK_SECRET: secret });

describe("a delivery's secret", () => {
  afterEach(() => vi.useRealTimers());
  const signed = { "webhook-id": "msg-1", "webhook-timestamp": String(SENT_AT), "webhook-signature": SIGNATURE };

  it.each([
    ["hush", "hush", true],
    ["hush\n", "hush", true],
    ["hush", "hus", false],
    ["hush", "hushed", false],
    ["hush", "Hush", false],
    [" ", "", false],
  ])("%j takes the plain token %j: %s", async (secret, given, isAccepted) => {
    expect(await accepts(secret, { "x-gitlab-token": given })).toBe(isAccepted);
  });

  it.each([
    ["as sent", {}, 0, true],
    ["among others", { "webhook-signature": `v1,AAAA ${SIGNATURE}` }, 0, true],
    ["five minutes late", {}, 300, true],
    ["later than that", {}, 301, false],
    ["from the future", {}, -301, false],
    ["under another id", { "webhook-id": "msg-2" }, 0, false],
    ["with a new timestamp", { "webhook-timestamp": String(SENT_AT + 1) }, 0, false],
    ["replaced by the token in clear", { "webhook-signature": "", "x-gitlab-token": SIGNING_TOKEN }, 0, false],
  ])("judges a signature %s", async (_, headers, delay, isAccepted) => {
    vi.setSystemTime((SENT_AT + delay) * 1000);
    expect(await accepts(SIGNING_TOKEN, { ...signed, ...headers })).toBe(isAccepted);
  });

  it("refuses a signed body that was changed", async () => {
    vi.setSystemTime(SENT_AT * 1000);
    expect(await accepts(SIGNING_TOKEN, signed, '{"a": 1}')).toBe(false);
  });
});

const project = { id: 5, path_with_namespace: "a/b/c/My App" };
const went = (previous, current) => ({ previous, current });

describe("a merge request event", () => {
  const eventOf = (attributes, changes = {}) => {
    const object_attributes = { id: 900, iid: 3, action: "update", state: "opened", ...attributes };
    return gitlab.parseWebhook({ object_kind: "merge_request", project, object_attributes, changes }, {});
  };

  it("is addressed to the target project, also from a fork", () => {
    const fork = { action: "open", source_project_id: 8, target_project_id: 5, last_commit: { id: "abc" } };
    const address = { repository: "5", number: 3 };
    expect(eventOf(fork)).toEqual({ kind: "opened", address, project: "a/b/c/My App", head: "abc" });
  });

  it.each([
    ["reopened", { action: "reopen" }, {}],
    ["closed", { action: "merge", state: "merged" }, {}],
    ["pushed", { oldrev: "abc", last_commit: null }, { updated_at: went(1, 2) }],
    ["ready", {}, { draft: went(true, false) }],
    ["ready", { oldrev: "abc" }, { draft: went(true, false) }],
    ["ready", {}, { title: went("[DRAFT] Refunds", "Refunds") }],
    ["retargeted", {}, { target_branch: went("main", "release") }],
    ["changed", {}, { merge_status: went("can_be_merged", "unchecked") }],
    ["changed", {}, {}],
    ["changed", { action: undefined }, null],
    [undefined, {}, { draft: went(false, true) }],
    [undefined, {}, { title: went("Draft: a", "Draft: b") }],
    [undefined, {}, { labels: went([], [{ title: "api" }]), updated_at: went(1, 2) }],
    [undefined, {}, { reviewers: went([], [{ id: 1 }]) }],
    [undefined, { action: "approved" }, {}],
    [undefined, { action: "open", state: "merged" }, {}],
  ])("is %s for %j with changes %j", (kind, attributes, changes) => {
    expect(eventOf(attributes, changes).kind).toBe(kind);
  });

  it("names the field that a custom template left out", () => {
    expect(eventOf({ iid: undefined }).ignored).toContain("object_attributes.iid");
  });
});

describe("a note event", () => {
  const eventOf = (attributes) => {
    const object_attributes = { id: 41, note: "/review", noteable_type: "MergeRequest", author_id: 7, ...attributes };
    const rest = { project, user: { username: "member" }, merge_request: { id: 900, iid: 3 } };
    return gitlab.parseWebhook({ object_kind: "note", object_attributes, ...rest }, {});
  };

  it("needs no action, discussion or user id, which old servers leave out", () => {
    const author = { id: "7", name: "member" };
    expect(eventOf({})).toMatchObject({ kind: "comment", commentId: "41", threadId: null, inThread: false, author });
  });

  it("is in a thread when it is on the diff", () => {
    expect(eventOf({ type: "DiffNote", discussion_id: "abc" })).toMatchObject({ threadId: "abc", inThread: true });
    const mention = { discussion_id: "abc", note: "why?" };
    expect(eventOf({ ...mention, type: undefined })).toMatchObject({ inThread: true });
    expect(eventOf({ ...mention, type: null })).toMatchObject({ inThread: false });
  });

  it.each([
    { action: "update" },
    { system: true },
    { internal: true },
    { noteable_type: "Issue" },
    { author_id: null },
  ])("is ignored with %j", (attributes) => expect(eventOf(attributes)).toEqual({ ignored: expect.any(String) }));
});
