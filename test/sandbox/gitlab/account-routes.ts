import type { Role } from "../fake-host.ts";
import { type Call, found, json, offers, PROJECT, paged, Refusal, type Routes, required } from "./http.ts";
import { presentProject } from "./repository-routes.ts";
import { accessLevelOf, type Hook, USERS } from "./state.ts";

const GROUP = "/groups/:group";

export function secretOf({ settings }: Hook): string {
  return String(settings.signing_token ?? settings.token ?? "");
}

function namedGroup({ server, path }: Call) {
  const ancestors = server.projects.flatMap((project) =>
    [...project.path.matchAll(/\//g)].map(({ index }) => project.path.slice(0, index)),
  );
  const groups = [...new Set(ancestors)].map((full_path, index) => ({ id: 7 + index, full_path }));
  const group = groups.find(({ id, full_path }) => [String(id), full_path].includes(path.group));
  return found(group, "Group");
}

/** The path of the project or group whose hooks are asked for, if the token may manage them. */
function hookOwner(call: Call): string {
  if (!call.project) offers(call.server, "group-hooks");
  const owner = call.project ? call.project.path : namedGroup(call).full_path;
  if (accessLevelOf(call.server, "bot") < 40) throw new Refusal(403, "403 Forbidden");
  return owner;
}

function namedHook(call: Call): Hook {
  const owner = hookOwner(call);
  const hook = call.server.hooks.find((other) => other.owner === owner && String(other.id) === call.path.hook);
  return found(hook, "Hook");
}

function presentHook({ id, settings, disabled }: Hook) {
  const alert_status = disabled ? "disabled" : "executable";
  return { id, ...settings, token: undefined, signing_token: undefined, alert_status };
}

function hookRoutes(parent: string): Routes {
  return {
    [`GET ${parent}/hooks`](call) {
      const owner = hookOwner(call);
      const hooks = call.server.hooks.filter((hook) => hook.owner === owner);
      return paged(call, hooks, presentHook);
    },
    [`POST ${parent}/hooks`](call) {
      const [owner, url] = [hookOwner(call), required(call.params, "url")];
      if (!/^https?:\/\/./.test(url)) throw new Refusal(422, { error: "Invalid url given" });
      const settings = { push_events: true, merge_requests_events: false, note_events: false, ...call.params, url };
      call.server.hooks.push({ id: call.server.nextId(), owner, settings, disabled: false, deliveries: [] });
      return json(presentHook(call.server.hooks.at(-1)), 201);
    },
    [`PUT ${parent}/hooks/:hook`](call) {
      const [hook, url] = [namedHook(call), required(call.params, "url")];
      hook.settings = { ...hook.settings, ...(url !== hook.settings.url && { token: undefined }), ...call.params, url };
      return json(presentHook(hook));
    },
    [`DELETE ${parent}/hooks/:hook`](call) {
      call.server.hooks.splice(call.server.hooks.indexOf(namedHook(call)), 1);
      return new Response(null, { status: 204 });
    },
    // Nothing is sent: the answer is that of a Worker which has this fake's variables.
    [`POST ${parent}/hooks/:hook/test/push_events`](call) {
      const hook = namedHook(call);
      const isAccepted = secretOf(hook) === call.server.quirks.webhookSecret;
      hook.deliveries.unshift({ response_status: isAccepted ? "200" : "401", trigger: "push_hooks" });
      if (!isAccepted) throw new Refusal(422, "Hook execution failed");
      hook.disabled = false;
      return json({ message: "201 Created" }, 201);
    },
    [`GET ${parent}/hooks/:hook/events`]: (call) => paged(call, namedHook(call).deliveries),
  };
}

export const accountRoutes: Routes = {
  "GET /user": ({
    server: {
      token: { role = "bot" },
    },
  }) => json({ ...USERS[role], bot: role === "bot" }),

  "GET /version": ({ server }) => json({ version: `${server.quirks.version ?? "18.9"}.1-ee` }),

  "GET /personal_access_tokens/self": ({ server }) =>
    json({
      active: true,
      scopes: [server.token.state === "read-only" ? "read_api" : "api"],
      expires_at: server.quirks.tokenExpiresAt ?? null,
    }),

  [`GET ${PROJECT}/members/all/:user`]({ server, path }) {
    const role = Object.keys(USERS).find((name) => String(USERS[name].id) === path.user) as Role;
    const access_level = accessLevelOf(server, role);
    if (!access_level) throw new Refusal(404, "404 Not found");
    return json({ ...USERS[role], access_level });
  },

  "GET /namespaces/:group": (call) => json({ ...namedGroup(call), plan: call.server.quirks.plan ?? "premium" }),

  "GET /license"({ server: { quirks } }) {
    if (!quirks.license?.isShown) throw new Refusal(403, "403 Forbidden");
    return json({ plan: quirks.license.plan });
  },

  [`GET ${GROUP}`]: (call) => json(namedGroup(call)),

  [`GET ${GROUP}/projects`](call) {
    const prefix = `${namedGroup(call).full_path}/`;
    const isDeep = call.params.include_subgroups === "true";
    const projects = call.server.projects.filter(
      ({ path }) => path.startsWith(prefix) && (isDeep || !path.includes("/", prefix.length)),
    );
    return paged(call, projects, (project) => presentProject(call.server, project));
  },

  ...hookRoutes(PROJECT),
  ...hookRoutes(GROUP),
};
