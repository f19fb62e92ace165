import type { Anchor, Change, Revision } from "../domain/change.ts";
import type { Person } from "../domain/finding.ts";
import type { Repository } from "./repository.ts";

/** One merge request or pull request. `describe` and `conversation` read afresh on every call. */
export interface MergeRequest {
  readonly repository: Repository;
  readonly traits: HostTraits;
  describe(): Promise<Description>;
  /** The diff of the current revision or of an earlier one. Null when the host has no such revision. */
  change(revision: Revision): Promise<Change | null>;
  background(description: Description, revision: Revision): Promise<Background>;
  conversation(): Promise<Conversation>;
  /** The host's own test of who may give commands. A failed look-up throws: it is neither yes nor no. */
  mayCommand(personId: string, description: Description): Promise<boolean>;
  /** Sent once. When the outcome is unknown it throws `uncertain`, and the caller looks before trying again. */
  post(body: string, place: Place): Promise<CommentRef>;
  /** Throws `not-found` when the comment was deleted. */
  edit(comment: CommentRef, body: string): Promise<void>;
  /** Deletes one of the bot's own plain comments. Harmless to repeat. */
  remove?(comment: CommentRef): Promise<void>;
  setResolved(threadId: string, resolved: boolean): Promise<void>;
  /** How many people gave each comment a thumb or a like, in the order given. A deleted comment has none. */
  reactions?(comments: readonly CommentRef[]): Promise<Reactions[]>;
  /** An emoji or a like. Harmless to repeat. */
  acknowledge(commentId: string, threadId: string | null): Promise<void>;
  /** Harmless to repeat. */
  setStatus(revision: Revision, status: Status): Promise<void>;
  /** The ids of the accounts that have set a `mergejury` status. Empty when the host does not tell. */
  statusAuthors?(revision: Revision): Promise<string[]>;
  /** Why a status on this revision would not hold up the merge, with the fix. Null if nothing is known against it. */
  statusProblem?(revision: Revision): Promise<string | null>;
}

/** How hosts differ, as values: the core never asks which host it is on. */
export interface HostTraits {
  maxCommentLength: number;
  /** What `maxCommentLength` counts: UTF-8 bytes or UTF-16 code units. */
  lengthUnit: "bytes" | "characters";
  statusByDefault: boolean;
  /** The info string of a fence that replaces `lineCount` anchored lines; null where the host could not apply it. */
  suggestionFence(path: string, lineCount: number): string | null;
  /** The ways in which a comment mentions this person, to be compared in any letter case. */
  mentionsOf(person: Person): string[];
  fileUrl(repositoryUrl: string, commit: string, path: string, line: number | null): string;
  commentUrl(mergeRequestUrl: string, comment: CommentRef): string;
}

export interface Description {
  /** The repository's full path, as `ALLOWED_PROJECTS` sees it. */
  project: string;
  url: string;
  repositoryUrl: string;
  title: string;
  body: string;
  author: Person;
  reviewerIds: string[];
  labels: string[];
  open: boolean;
  /** True once it is merged. One that is neither open nor merged was closed. */
  merged?: boolean;
  draft: boolean;
  sourceBranch: string;
  targetBranch: string;
  /** Null while the host is still preparing the diff. */
  revision: Revision | null;
}

export interface Background {
  /** The target branch's tip, where settings and rules are read. */
  targetCommit: string;
  /** Whole messages, oldest first. */
  commitMessages: string[];
  /** Linked issues or work items of this project only. */
  issues: { reference: string; title: string; body: string }[];
}

export interface Conversation {
  /** The account that the token belongs to. */
  self: Person;
  /** Oldest first, without system notes, internal notes and deleted comments. A plain comment is a thread of one. */
  threads: Thread[];
}

export interface Thread {
  id: string;
  resolved: boolean;
  /** Null when it is open, or the host does not tell. */
  resolvedBy: Person | null;
  /** The host resolved it because a push outdated its lines. That is nobody's decision. */
  resolvedByPush?: boolean;
  comments: Comment[];
}

export interface Comment {
  id: string;
  author: Person;
  body: string;
  /** ISO 8601, in UTC. */
  createdAt?: string;
}

/** The bot's own do not count. Azure DevOps has only likes, so `down` is 0 there. */
export interface Reactions {
  up: number;
  down: number;
}

export interface CommentRef {
  /** May be empty for a plain comment that was just posted, on a host whose reply does not name its thread. */
  threadId: string;
  commentId: string;
}

export type Place =
  /** A plain comment, which never holds up a merge. */
  { kind: "comment" } | { kind: "inline"; revision: Revision; anchor: Anchor } | { kind: "reply"; threadId: string };

export interface Status {
  state: "pending" | "success" | "failure" | "error" | "not-applicable";
  description: string;
  url: string;
}

/** Names a merge request to its host. `repository` means something only to the adapter. */
export interface Address {
  repository: string;
  number: number;
}

export type Trigger = "opened" | "reopened" | "ready" | "retargeted" | "pushed";

/** Only the ids are taken from a webhook's payload. Everything else is read from the host. */
export type HostEvent = { address: Address; project: string } & (
  | { kind: Trigger; head: string | null }
  /** The payload does not say what changed: maybe the head, the target, the draft flag or a thread's state. */
  | { kind: "changed"; head: string | null }
  | { kind: "closed" }
  | CommentEvent
);

export interface CommentEvent {
  kind: "comment";
  commentId: string;
  threadId: string | null;
  /** True for a comment in a thread that can be resolved or that has earlier comments. */
  inThread: boolean;
  author: Person;
  body: string;
}

export interface Ignored {
  ignored: string;
}

export type Variables = Readonly<Record<string, string | undefined>>;

export interface Network {
  fetch: (url: string, init: RequestInit) => Promise<Response>;
  sleep: (milliseconds: number) => Promise<void>;
  signal?: AbortSignal;
}

/** One connection to a host. It holds no state that outlives a job. */
export interface Host {
  /** Its platform's name. */
  name?: string;
  mergeRequest(address: Address): MergeRequest;
  /** Proves the token without a project. Throws a `HostError` that names the fix. */
  checkToken?(): Promise<TokenCheck>;
  /** Another repository, by its full path, at the tip of its default branch. */
  repositoryNamed(
    name: string,
  ): Promise<{ repository: Repository; commit: string; fileUrl?(path: string, line: number | null): string }>;
}

export interface TokenCheck {
  account: Person;
  /** A date such as `2027-03-01`. Null when it never expires, or the host does not tell. */
  expiresAt: string | null;
}

/** All that the Worker needs of one kind of host. */
export interface Platform {
  /** The last part of its webhook route. */
  name: string;
  /** The variables that hold its secrets, which are kept out of logs and comments. */
  secretVariables: readonly string[];
  isConfigured(variables: Variables): boolean;
  /** False for a wrong secret, and when none is configured. */
  authenticate(headers: Headers, body: Uint8Array, variables: Variables): Promise<boolean>;
  parseWebhook(payload: unknown, variables: Variables): HostEvent | Ignored;
  /** Makes no request. Throws `misconfigured` for a missing or malformed variable. */
  connect(variables: Variables, network: Network): Host;
}

/** What only the command line needs of one kind of host. */
export interface Administration {
  platform: Platform;
  /** The merge request behind a web address. Null unless the address is under the configured server. */
  locate(url: string, variables: Variables): Address | null;
  /** Whether a project's, group's, organization's or merge request's web address is under the configured server. */
  owns(url: string, variables: Variables): boolean;
  /** In this host's CI: the job's merge request, and the variables that the job implies, such as the server's URL. */
  detectJob(variables: Variables): { url: string; implied: Variables } | null;
  /** Creates or updates the webhooks under `url`. Harmless to repeat. */
  ensureWebhooks(
    url: string,
    workerUrl: string,
    dryRun: boolean,
    variables: Variables,
    network: Network,
  ): Promise<WebhookChange[]>;
  /** Deletes the webhooks under `url` that call this Worker, or with null any Worker. Harmless to repeat. */
  removeWebhooks?(
    url: string,
    workerUrl: string | null,
    dryRun: boolean,
    variables: Variables,
    network: Network,
  ): Promise<WebhookChange[]>;
  /** Proves the token, its role and scopes, and the webhooks of the project at `url`. */
  diagnose(url: string, workerUrl: string | null, variables: Variables, network: Network): Promise<Diagnosis[]>;
  /** A delivery, authenticated as the host would, that the Worker ignores with 200. */
  probe(variables: Variables): Promise<{ headers: Record<string, string>; body: string }>;
}

export interface WebhookChange {
  target: string;
  action: "created" | "updated" | "removed" | "failed";
  detail: string;
}

export interface Diagnosis {
  subject: string;
  state: "ok" | "failed" | "unknown";
  /** What was seen and, unless it is ok, the fix. */
  detail: string;
}

export type HostFailure =
  | "misconfigured"
  | "unauthorized"
  | "forbidden"
  | "not-found"
  /** The host understood and said no; nothing was saved. */
  | "refused"
  | "throttled"
  | "unavailable"
  /** A write that may or may not have been saved. */
  | "uncertain";

/** Its message names the cause and the fix, and holds no secret. */
export class HostError extends Error {
  readonly failure: HostFailure;
  readonly retryAfterMs: number | null;

  constructor(failure: HostFailure, message: string, retryAfterMs: number | null = null) {
    super(message);
    this.name = "HostError";
    this.failure = failure;
    this.retryAfterMs = retryAfterMs;
  }
}

export function failedWith(error: unknown, ...failures: HostFailure[]): error is HostError {
  return error instanceof HostError && failures.includes(error.failure);
}
