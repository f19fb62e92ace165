import { createHash } from "node:crypto";
import type { Delivery, FakeHost, FakeHostOptions, FakeThread, OpenOptions, Role } from "../fake-host.ts";
import type { GitRepository } from "../git-repository.ts";

/**
 * Ways in which real servers differ, or may: where no source confirms a behaviour, the fake can do it either way.
 * They are read on each request, so a test may change them as it goes.
 */
export interface AzureQuirks {
  /** An on-premises server's newest API version, such as "5.0". The default is the cloud's. */
  serverVersion?: string;
  /** Resources, by the name that discovery gives them, that the server lacks. */
  without?: string[];
  /** Whether discovery still lists those resources, which then answer 404. */
  listsMissingRoutes?: boolean;
  /** `OPTIONS` gets 404, as from a proxy that passes only the documented routes. */
  withoutDiscovery?: boolean;
  /** How an expired token is answered. The default is a 203 with a sign-in page. */
  expiredAs?: "redirect" | "401" | "anonymous";
  /** The default is 401. */
  missingScopeStatus?: 403;
  withoutWorkItemScope?: boolean;
  /** By default, an archive's entries are named by id, and one id that is no blob fails the request. */
  zip?: "refused" | "failing" | "broken" | "skips-bad-ids" | "decorated-names";
  maxBlobsPerZip?: number;
  /** A deleted file's `item.path`. The default is null. */
  deletedPath?: "empty" | "kept";
  /** A renamed file's old path is in `sourceServerItem`, and is listed again as deleted. */
  renameTwins?: boolean;
  /** Change entries say which kind of object they are, and include folders. */
  typedEntries?: boolean;
  /** The last page of changes has `nextSkip: 0`, where it is absent by default. */
  endsWithZeroSkip?: boolean;
  /** The most changes in one page, whatever `$top` asks for. */
  maxChangesPerPage?: number;
  /** A work item that cannot be read is left out, where it is a null by default. */
  dropsHiddenWorkItems?: boolean;
  /** The edit of a deleted comment is accepted to no effect, where it is refused by default. */
  editsTombstones?: boolean;
  /** A line's CR counts towards its offsets. */
  countsCarriageReturn?: boolean;
  /** A byte order mark counts towards the offsets of line 1, and a suggestion can replace it. */
  countsByteOrderMark?: boolean;
  /** The lines of a suggestion end with LF, where they take the file's own ending by default. */
  insertsLineFeeds?: boolean;
  /** A like or a change of a thread's status sends the comment's event again. */
  repeatsCommentEvents?: boolean;
  /** The resource version of comment events. The default is 2.0. */
  commentVersion?: "1.0";
  /** The hook's message, which is English by default. */
  message?: "none" | "translated";
  /** The hook's "Resource details to send". The default is All. */
  resourceDetails?: "minimal" | "none";
}

export interface AzureOptions extends FakeHostOptions, AzureQuirks {
  /** The bot signs in as a service principal, and the fake also stands in for Microsoft Entra. */
  entra?: boolean;
}

const user = (name: string) => ({ id: guid(name), displayName: name, uniqueName: `${name}@example.com` });
export const USERS = {
  author: user("author"),
  member: user("member"),
  outsider: user("outsider"),
  bot: user("mergejury-bot"),
} satisfies Record<Role, unknown>;

export const WEBHOOK_SECRET = "sandbox-webhook-secret";

export interface Repo {
  id: string;
  name: string;
  project: { id: string; name: string };
  git: GitRepository;
}

export interface Iteration {
  id: number;
  base: string;
  target: string;
  head: string;
  reason: string;
}

export interface Comment {
  id: number;
  parentCommentId: number;
  role: Role;
  content: string;
  commentType: string;
  published: number;
  edited: number;
  isDeleted?: boolean;
  likedBy: Set<Role>;
}

export interface Position {
  line: number;
  offset: number;
}

export interface Placement {
  anchor: FakeThread["anchor"];
  commit: string;
  start: Position;
  end: Position;
}

export interface Thread {
  id: number;
  status?: string;
  comments: Comment[];
  /** The contexts and properties as they were sent. */
  sent: object;
  placement?: Placement;
}

export interface PullRequest extends OpenOptions {
  id: number;
  status: "active" | "abandoned" | "completed";
  votes: Map<Role, number>;
  /** Oldest first. */
  iterations: Iteration[];
  /** A file's place here is its `changeTrackingId`, less one. */
  trackedPaths: string[];
  threads: Thread[];
  statuses: { commit: string; state: string; description: string }[];
  workItemIds: number[];
}

export interface Subscription {
  id: string;
  status: string;
  eventType: string;
  publisherInputs: Record<string, string>;
  consumerInputs: Record<string, string>;
  /** Why the last delivery failed. */
  failure?: string;
}

export interface Server {
  url: string;
  quirks: AzureOptions;
  /** The first is the one that pull requests are opened in. */
  repos: Repo[];
  pullRequests: PullRequest[];
  /** Branches that stand at a given commit, whatever the repository says. */
  pinnedBranches: Map<string, string>;
  /** By id. Null for one that the token may not read. */
  workItems: Map<number, Record<string, string> | null>;
  subscriptions: Subscription[];
  token: FakeHost["token"];
  violations: string[];
  echoes: Delivery[];
  /** Also the clock, in seconds. */
  nextId(): number;
}

export function createServer(options: AzureOptions): Server {
  const named = [[options.project ?? "shop/api", options.repository] as const];
  named.push(...Object.entries(options.otherRepositories ?? {}));
  let lastId = 100;
  return {
    url: new URL(options.url ?? "https://azure.test/acme").href.replace(/\/+$/, ""),
    quirks: { ...options },
    repos: named.map(([path, git]) => {
      const [name, project = name] = path.split("/").reverse();
      return { id: guid(`repository ${path}`), name, project: { id: guid(`project ${project}`), name: project }, git };
    }),
    pullRequests: [],
    pinnedBranches: new Map(),
    workItems: new Map(),
    subscriptions: [],
    token: { state: "valid" },
    violations: [],
    echoes: [],
    nextId: () => ++lastId,
  };
}

export function guid(seed: string): string {
  const hex = createHash("md5").update(seed).digest("hex");
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export function webUrl(server: Server, { name, project }: Repo = server.repos[0]): string {
  return `${server.url}/${encodeURIComponent(project.name)}/_git/${encodeURIComponent(name)}`;
}
