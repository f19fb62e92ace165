import { createHmac } from "node:crypto";
import type { Delivery, Role } from "../fake-host.ts";
import { type Discussion, FORK_ID, type MergeRequest, type Note, type Server, USERS, webUrl } from "./state.ts";

function delivery(server: Server, event: string, payload: object): Delivery {
  const [{ id, path }] = server.projects;
  const body = JSON.stringify({ ...payload, project: { id, path_with_namespace: path, web_url: webUrl(server) } });
  const [messageId, timestamp] = [`delivery-${server.nextId()}`, String(Math.floor(Date.now() / 1000))];
  const headers: Record<string, string> = {
    "content-type": "application/json",
    "x-gitlab-event": event,
    "idempotency-key": messageId,
    "webhook-id": messageId,
    "webhook-timestamp": timestamp,
  };
  const { plan = "premium", license } = server.quirks;
  const sendsGroupHooks = (license?.plan ?? plan) === "premium";
  for (const { owner, deliveries } of server.hooks) {
    if (owner !== path && !(sendsGroupHooks && path.startsWith(`${owner}/`))) continue;
    deliveries.unshift({
      response_status: "202",
      trigger: event === "Note Hook" ? "note_hooks" : "merge_request_hooks",
    });
  }
  const secret = server.quirks.webhookSecret;
  if (secret.startsWith("whsec_")) {
    const hmac = createHmac("sha256", Buffer.from(secret.slice(6), "base64"));
    headers["webhook-signature"] = `v1,${hmac.update(`${messageId}.${timestamp}.${body}`).digest("base64")}`;
  } else headers["x-gitlab-token"] = secret;
  return { path: "/webhooks/gitlab", headers, body };
}

function attributesOf(server: Server, mergeRequest: MergeRequest) {
  const [{ id }] = server.projects;
  return {
    id: 9000 + mergeRequest.iid,
    iid: mergeRequest.iid,
    title: mergeRequest.title,
    state: mergeRequest.state,
    draft: mergeRequest.draft,
    author_id: USERS[mergeRequest.author].id,
    source_branch: mergeRequest.source,
    target_branch: mergeRequest.target,
    source_project_id: mergeRequest.fork ? FORK_ID : id,
    target_project_id: id,
    last_commit: { id: mergeRequest.versions[0].head },
  };
}

export function mergeRequestHook(
  server: Server,
  mergeRequest: MergeRequest,
  action: string,
  { role = mergeRequest.author, changes = {}, oldrev }: { role?: Role; changes?: object; oldrev?: string } = {},
): Delivery {
  return delivery(server, "Merge Request Hook", {
    object_kind: "merge_request",
    event_type: "merge_request",
    user: USERS[role],
    object_attributes: { ...attributesOf(server, mergeRequest), action, oldrev },
    changes,
  });
}

export function noteHook(
  server: Server,
  mergeRequest: MergeRequest,
  discussion: Discussion,
  note: Note,
  action: "create" | "update",
): Delivery {
  return delivery(server, "Note Hook", {
    object_kind: "note",
    event_type: "note",
    user: USERS[note.role],
    project_id: server.projects[0].id,
    merge_request: attributesOf(server, mergeRequest),
    object_attributes: {
      id: note.id,
      action,
      note: note.body,
      noteable_type: "MergeRequest",
      author_id: USERS[note.role].id,
      discussion_id: discussion.id,
      type: discussion.type,
      system: false,
      internal: false,
    },
  });
}
