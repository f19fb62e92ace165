import { createHash } from "node:crypto";
import type { Delivery, FakeHost, FakeHostOptions, FakeThread, OpenOptions, Role } from "../fake-host.ts";
import type { GitRepository } from "../git-repository.ts";

/** Ways in which real servers differ. They are read on each request, so a test may change them as it goes. */
export interface GitLabQuirks {
  /** Files from this index on have `diff: ""`. */
  collapseFrom?: number;
  /** Patches are cut after this many characters. */
  cutDiffsAt?: number;
  /** Before 18.4: no `collapsed` or `too_large` flag. */
  withoutDiffFlags?: boolean;
  /** Files past this many are dropped from a diff. The default is gitlab.com's. */
  maxDiffFiles?: number;
  /** The diff is not built yet. */
  preparing?: boolean;
  /** Endpoints that answer 404. */
  without?: (
    | "graphql"
    | "versions"
    | "diffs"
    | "compare"
    | "tree"
    | "archive"
    | "issues"
    | "branches"
    | "group-hooks"
  )[];
  /** The id of a CI pipeline that runs on the head. */
  pipelineId?: number;
  /** That pipeline runs on the merged result, which is another commit than the head. */
  mergedResults?: boolean;
  /** The source branch is protected against the bot, so GitLab refuses its statuses. */
  protectedSource?: boolean;
  /** The default is 18.9. Up to 17.0, a status that starts a pipeline makes it the head pipeline. */
  version?: string;
  /** As on 17.7: a `line_range` with line numbers in it is refused. */
  refusesLineRanges?: boolean;
  /** The project option by which a push resolves the threads whose lines it changes. */
  resolvesOutdatedThreads?: boolean;
  /** The default is `premium`. Only there do group webhooks fire. A self-managed server says `default`. */
  plan?: "premium" | "free" | "default";
  /** A self-managed server's licence, and whether the token may read it. */
  license?: { plan: string; isShown: boolean };
  /** The requests left in this minute. A test starts the next minute by setting it again. */
  requestsLeft?: number;
  tokenExpiresAt?: string;
  /** A plain secret, or a `whsec_` signing token. */
  webhookSecret?: string;
}

export const USERS = {
  author: { id: 11, username: "author" },
  member: { id: 12, username: "member" },
  outsider: { id: 13, username: "outsider" },
  bot: { id: 14, username: "mergejury-bot" },
} satisfies Record<Role, unknown>;

export const TOKEN = "sandbox-gitlab-token";
export const FORK_ID = 990;

export interface Project {
  id: number;
  path: string;
  repository: GitRepository;
}

export interface Version {
  id: number;
  base: string;
  start: string;
  head: string;
}

export interface Note {
  id: number;
  role: Role;
  body: string;
  createdAt: number;
  system?: boolean;
  emojis: { name: string; role: Role }[];
}

export interface Discussion {
  id: string;
  notes: Note[];
  /** Null for a plain comment, which cannot be resolved. */
  type: "DiffNote" | "DiscussionNote" | null;
  resolvedBy: Role | null;
  resolvedAt?: number;
  isOutdated?: boolean;
  placement?: { anchor: FakeThread["anchor"]; version: Version; position: Record<string, unknown> };
}

export interface MergeRequest extends OpenOptions {
  iid: number;
  state: "opened" | "closed" | "merged";
  /** Newest first. */
  versions: Version[];
  discussions: Discussion[];
}

export interface Job {
  id: number;
  sha: string;
  name: string;
  ref: string;
  pipeline_id: number;
  status: string;
}

export interface Hook {
  id: number;
  owner: string;
  settings: Record<string, unknown> & { url: string };
  disabled: boolean;
  /** Newest first. */
  deliveries: { response_status: string; trigger: string }[];
}

export interface Server {
  url: string;
  quirks: GitLabQuirks;
  /** The first is the one that merge requests are opened in. */
  projects: Project[];
  mergeRequests: MergeRequest[];
  /** Branches that stand at a given commit, whatever the repository says. */
  pinnedBranches: Map<string, string>;
  /** Made-up commits, each with the real one whose files it has. */
  aliases: Map<string, string>;
  jobs: Job[];
  statusLog: { commit: string; state: string; description: string }[];
  hooks: Hook[];
  token: FakeHost["token"];
  violations: string[];
  echoes: Delivery[];
  nextId(): number;
  /** The time in minutes, which is later at each call. */
  now(): number;
}

export function createServer(options: FakeHostOptions & GitLabQuirks): Server {
  const repositories = [[options.project ?? "shop/api", options.repository] as const];
  repositories.push(...Object.entries(options.otherRepositories ?? {}));
  let [lastId, minutes] = [100, 0];
  return {
    url: new URL(options.url ?? "https://gitlab.test").href.replace(/\/+$/, ""),
    quirks: { webhookSecret: "sandbox-webhook-secret", ...options },
    projects: repositories.map(([path, repository], index) => ({ id: 42 + index, path, repository })),
    mergeRequests: [],
    pinnedBranches: new Map(),
    aliases: new Map(),
    jobs: [],
    statusLog: [],
    hooks: [],
    token: { state: "valid" },
    violations: [],
    echoes: [],
    nextId: () => ++lastId,
    now: () => ++minutes,
  };
}

export function sha1(text: string): string {
  return createHash("sha1").update(text).digest("hex");
}

export function webUrl(server: Server, project: Project = server.projects[0]): string {
  return `${server.url}/${encodeURI(project.path)}`;
}

export function accessLevelOf(server: Server, role: Role): number {
  return { author: 30, member: 40, outsider: 0, bot: server.token.state === "low-role" ? 20 : 40 }[role];
}
