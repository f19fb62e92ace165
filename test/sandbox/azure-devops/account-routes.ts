import { type Call, found, invalid, list, type Routes, requireRole } from "./http.ts";
import { guid, type Server, type Subscription, USERS } from "./state.ts";

const EVENT_TYPES = ["git.pullrequest.created", "git.pullrequest.updated", "ms.vss-code.git-pullrequest-comment-event"];
const GIT_AREA = "4e080c62-fa21-4fbc-8fef-2a10a2b38049";

type Sent = Subscription & { publisherId: string; consumerId: string; consumerActionId: string };

export const accountRoutes: Routes = {
  "GET ConnectionData"({ server }) {
    const { id, displayName, uniqueName } = USERS[server.token.role ?? "bot"];
    const properties = { Account: { $type: "System.String", $value: uniqueName } };
    return Response.json({ authenticatedUser: { id, providerDisplayName: displayName, properties } });
  },
  "GET ResourceAreas": ({ server }) =>
    server.quirks.serverVersion
      ? Response.json({ count: 0, value: null })
      : list([{ id: GIT_AREA, name: "git", locationUrl: `${server.url}/` }]),
  "GET Permissions": ({ server }) => list([server.token.state !== "low-role"]),
  "GET workItems"({ server, query }) {
    const items = (query.get("ids") ?? "").split(",").map((id) => {
      const fields = server.workItems.get(Number(id));
      if (query.get("errorPolicy") === "omit") return fields ? { id: Number(id), fields } : null;
      return { id: Number(id), fields: found(fields, "WorkItemNotFoundException", `TF401232: No work item ${id}.`) };
    });
    return list(server.quirks.dropsHiddenWorkItems ? items.filter(Boolean) : items);
  },
  // Only administrators see subscriptions; for others the list is empty.
  "GET subscriptions": ({ server }) => list(server.token.state === "low-role" ? [] : server.subscriptions.map(present)),
  "POST subscriptions"({ server, body }: Call<Sent>) {
    const subscription = { ...checked(server, body), id: guid(`hook ${server.nextId()}`), status: "enabled" };
    server.subscriptions.push(subscription);
    return Response.json(present(subscription));
  },
  "PUT subscriptions"(call: Call<Sent>) {
    const subscription = subscriptionAt(call);
    Object.assign(subscription, checked(call.server, call.body), { id: subscription.id, failure: undefined });
    return Response.json(present(subscription));
  },
  "DELETE subscriptions"(call) {
    requireRole(call.server, "Edit subscriptions");
    call.server.subscriptions.splice(call.server.subscriptions.indexOf(subscriptionAt(call)), 1);
    return new Response(null, { status: 204 });
  },
  "GET notifications"(call) {
    const { failure } = subscriptionAt(call);
    return list(failure ? [{ result: "failed", details: { errorMessage: failure } }] : []);
  },
};

function subscriptionAt({ server, path }: Call<unknown>): Subscription {
  const subscription = server.subscriptions.find(({ id }) => id === path.subscriptionId);
  return found(subscription, "SubscriptionNotFoundException", "The subscription does not exist.");
}

function checked(server: Server, sent: Sent): Sent {
  requireRole(server, "Edit subscriptions");
  const { projectId, repository } = sent.publisherInputs;
  const isKnown = ({ id, project }) => project.id === projectId && (!repository || repository === id);
  if (!server.repos.some(isKnown)) throw invalid("publisherInputs");
  if (sent.publisherId !== "tfs" || !EVENT_TYPES.includes(sent.eventType)) throw invalid("eventType");
  if (sent.consumerId !== "webHooks" || sent.consumerActionId !== "httpRequest") throw invalid("consumerId");
  if (!URL.canParse(sent.consumerInputs.url)) throw invalid("url");
  return sent;
}

function present({ failure: _, ...subscription }: Subscription) {
  const { consumerInputs: inputs } = subscription;
  return { ...subscription, consumerInputs: { ...inputs, basicAuthPassword: inputs.basicAuthPassword && "********" } };
}
