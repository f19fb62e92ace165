import type { Delivery } from "../fake-host.ts";
import { dateOf, presentComment, presentPullRequest } from "./present.ts";
import { type Comment, guid, type PullRequest, type Server, type Thread, WEBHOOK_SECRET } from "./state.ts";

/** `did` is how the message words the event. */
export function pullRequestHook(server: Server, pullRequest: PullRequest, did = "updated"): Delivery {
  const action = server.quirks.message === "translated" ? "hat aktualisiert: Pull Request" : `${did} pull request`;
  const text = `Someone (Contractor) ${action} ${pullRequest.id} (${pullRequest.title}) in ${server.repos[0].name}`;
  const eventType = `git.pullrequest.${did === "created" ? did : "updated"}`;
  const message = server.quirks.message === "none" ? null : { text };
  return hook(server, eventType, "1.0", presentPullRequest(server, pullRequest), message);
}

export function commentHook(server: Server, pullRequest: PullRequest, thread: Thread, saved: Comment): Delivery {
  const comment = presentComment(server, pullRequest, thread, saved);
  const version = server.quirks.commentVersion ?? "2.0";
  const resource = version === "1.0" ? comment : { comment, pullRequest: presentPullRequest(server, pullRequest) };
  return hook(server, "ms.vss-code.git-pullrequest-comment-event", version, resource);
}

function hook(server: Server, eventType: string, resourceVersion: string, resource: object, message = null): Delivery {
  const notificationId = server.nextId();
  const baseUrl = `${server.url}/`;
  const minimal = { id: notificationId, pullRequestId: server.pullRequests.length, url: `${baseUrl}_apis/git` };
  const envelope = {
    subscriptionId: guid(eventType),
    notificationId,
    id: guid(`event ${notificationId}`),
    eventType,
    publisherId: "tfs",
    message,
    resource: { all: resource, minimal, none: null }[server.quirks.resourceDetails ?? "all"],
    resourceVersion,
    resourceContainers: {
      collection: { id: guid("collection"), baseUrl },
      project: { id: server.repos[0].project.id, baseUrl },
    },
    createdDate: dateOf(notificationId),
  };
  const authorization = `Basic ${btoa(`mergejury:${WEBHOOK_SECRET}`)}`;
  return {
    path: "/webhooks/azure-devops",
    headers: { authorization, "content-type": "application/json; charset=utf-8" },
    body: JSON.stringify(envelope),
  };
}
