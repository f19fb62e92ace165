import type { RequestHandler } from "msw";
import type { GitRepository } from "./git-repository.ts";

/** `author` and `member` may give commands; `outsider` may only comment; `bot` owns the token. */
export type Role = "author" | "member" | "outsider" | "bot";

/** A webhook as the host would send it, authenticated. */
export interface Delivery {
  /** The Worker's route. */
  path: string;
  headers: Record<string, string>;
  body: string;
}

export interface FakeHostOptions {
  repository: GitRepository;
  /** The server's base URL, which may have a sub-path. The default is under `.test`. */
  url?: string;
  /** The repository's full path. The default is `shop/api`. */
  project?: string;
  /** More repositories on the same server, by full path. */
  otherRepositories?: Record<string, GitRepository>;
}

/** What a test can do to either fake without knowing which it is. */
export interface FakeHost {
  name: "gitlab" | "azure-devops";
  handlers: RequestHandler[];
  /** The variables with which the product reaches this fake. */
  variables: Record<string, string>;
  projectUrl: string;
  people: Record<Role, { id: string; name: string }>;
  /** Requests that the real host would accept and then mishandle: an orphaned anchor, a quick action, a mention. */
  violations: string[];
  /** The webhooks that the bot's own writes caused. */
  echoes: Delivery[];
  /** `role` is who the host says the token belongs to, `bot` by default. Writes are still the bot's. */
  token: { state: "valid" | "expired" | "read-only" | "low-role"; role?: Role };
  /** How a comment mentions the bot. */
  botMention: string;
  /** Webhooks registered through the API. */
  webhooks(): { url: string; secret: string; disable(): void }[];
  open(options: OpenOptions): FakeMergeRequest;
}

export interface OpenOptions {
  /** Branch names. The target is `main` by default. */
  source: string;
  target?: string;
  /** Commits to use in place of the branches' tips, so that nothing is asked of the branches. */
  sourceCommit?: string;
  targetCommit?: string;
  title?: string;
  description?: string;
  author?: Role;
  draft?: boolean;
  fork?: boolean;
  labels?: string[];
  issues?: { title: string; body: string }[];
}

export interface FakeMergeRequest {
  number: number;
  url: string;
  opened: Delivery;
  /** Takes up the branches' new tips, or these commits, as a new revision. */
  push(commits?: { source?: string; target?: string }): Delivery;
  markReady(): Delivery;
  retarget(branch: string): Delivery;
  editTitle(title: string): Delivery;
  vote(role: Role): Delivery;
  close(): Delivery;
  merge(): Delivery;
  reopen(): Delivery;
  comment(role: Role, body: string, threadId?: string): Delivery;
  /** Returns the next webhook by which the host would let the bot know. */
  resolve(role: Role, threadId: string, resolved?: boolean): Delivery;
  /** A thumb on the thread's first comment. Azure DevOps has no thumb down, so there it does nothing. */
  react(role: Role, threadId: string, thumb: "up" | "down"): void;
  deleteThread(threadId: string): void;
  /** Oldest first, plain comments too. */
  threads(): FakeThread[];
  /** Oldest first, in the words of `Status["state"]` as far as the host can tell them apart. */
  statuses(): { commit: string; state: string; description: string }[];
  /** The file as it would be after a click on the thread's suggestion. Throws where the host would offer none. */
  applySuggestion(threadId: string): Buffer;
}

export interface FakeThread {
  id: string;
  resolved: boolean;
  /** True when it would hold up the merge in a project that demands resolved threads. */
  holdsMerge: boolean;
  /** Where the host shows it, with the text of those lines as git has them. */
  anchor: { path: string; side: "new" | "old"; start: number; end: number; text: string[] } | null;
  comments: { id: string; role: Role; body: string; acknowledged: boolean }[];
}
