import { MergeRequests, Repositories } from "@gitbeaker/rest";
import type { Revision } from "../../src/domain/change.ts";
import { remember } from "../../src/ports/memo.ts";
import { type Address, failedWith } from "../../src/ports/platform.ts";
import { nullOnHostError, nullUnlessBlocked } from "../common/failure.ts";
import { type ListedFile, listChangedFiles } from "./change.ts";
import { type Client, readAll, readPage } from "./client.ts";
import { nullIfUnsupported } from "./failure.ts";
import {
  changesSchema,
  commitSchema,
  comparisonSchema,
  diffEntrySchema,
  type MergeRequestReply,
  mergeRequestSchema,
  parseReply,
  type Version,
  versionSchema,
  versionWithDiffsSchema,
} from "./schema.ts";

/** A merge request's diff versions, and what was last read of the merge request itself. */
export class Revisions {
  readonly #client: Client;
  readonly #api: MergeRequests;
  readonly #address: Address;
  readonly #contents = remember((base: string, head: string) => this.#load({ base, head }));
  readonly #lookUp = remember((base: string, head: string) => this.#search({ base, head }));
  #latest: Promise<MergeRequestReply> | undefined;
  #recent: Promise<Version[]> | undefined;
  #hasVersions = true;

  constructor(client: Client, address: Address) {
    this.#client = client;
    this.#api = new MergeRequests(client.options);
    this.#address = address;
  }

  refresh(): Promise<MergeRequestReply> {
    const reply = parseReply(mergeRequestSchema, this.#api.show(this.#address.repository, this.#address.number));
    this.#latest = reply;
    reply.catch(() => {
      if (this.#latest === reply) this.#latest = undefined;
    });
    return reply;
  }

  latest(): Promise<MergeRequestReply> {
    return this.#latest ?? this.refresh();
  }

  /** Requests the newest versions early, which saves a round trip. A search asks again if this fails. */
  prefetch(): void {
    this.#recent ??= readPage(versionSchema, this.#versionsPage)
      .then(({ items }) => items, this.#withoutVersions)
      .catch(() => []);
  }

  /** Null when GitLab has no such revision. */
  content({ base, head }: Revision): Promise<RevisionContent | null> {
    return this.#contents(base, head);
  }

  /** The target branch's tip when the revision was made, which a position must name. */
  async startOf(revision: Revision): Promise<string | null> {
    const reply = await this.latest();
    if (isAt(reply, revision)) return reply.diff_refs?.start_sha ?? null;
    return (await this.#lookUp(revision.base, revision.head))?.start_commit_sha ?? null;
  }

  readonly #versionsPage = (page: { showExpanded: true }) =>
    this.#api.allDiffVersions(this.#address.repository, this.#address.number, page);

  readonly #withoutVersions = (error: unknown): Version[] => {
    // Whoever can read the merge request can read its versions, so a 403 is a proxy's.
    if (!failedWith(error, "forbidden")) nullIfUnsupported(error);
    this.#hasVersions = false;
    return [];
  };

  async #search({ base, head }: Revision): Promise<Version | undefined> {
    const matches = (version: Version) => version.base_commit_sha === base && version.head_commit_sha === head;
    const known = (await this.#recent)?.find(matches);
    if (known || !this.#hasVersions) return known;
    return (await readAll(versionSchema, this.#versionsPage).catch(this.#withoutVersions)).find(matches);
  }

  async #load(revision: Revision): Promise<RevisionContent | null> {
    let failure: unknown;
    const content = await this.#lookUp(revision.base, revision.head)
      .then((version) => version && readVersion(this.#client, this.#address, version.id))
      .catch((error) => {
        failure = error;
        return nullUnlessBlocked(error);
      })
      .then((whole) => whole ?? this.#readIfNewest(revision));
    if (content) return content;
    if (failedWith(failure, "unavailable")) throw failure;
    return this.#hasVersions ? null : readComparison(this.#client, this.#address.repository, revision);
  }

  async #readIfNewest(revision: Revision): Promise<RevisionContent | null> {
    const known = await this.latest();
    const reply = isAt(known, revision) ? known : await this.refresh();
    if (!isAt(reply, revision)) return null;
    const content = await readNewest(this.#client, this.#address, reply.changes_count);
    // The diff's pages name no commit, so a push while they are read would mix two revisions.
    return isAt(await this.refresh(), revision) ? content : null;
  }
}

function isAt({ diff_refs: refs }: MergeRequestReply, { base, head }: Revision): boolean {
  return refs?.base_sha === base && refs.head_sha === head;
}

/** Servers before about 17.11 answer 500 to a larger page of diffs. */
const DIFFS_PER_PAGE = 30;

export interface RevisionContent {
  files: ListedFile[];
  partial: boolean;
  commitMessages: string[];
}

/** The preferred source: one reply, for fixed commits. For a large change it can be too long or time out. */
async function readVersion(client: Client, address: Address, id: number): Promise<RevisionContent> {
  const request = new MergeRequests(client.options).showDiffVersion(address.repository, address.number, id);
  const reply = await parseReply(versionWithDiffsSchema, request);
  return {
    files: listChangedFiles(reply.diffs),
    partial: reply.state === "overflow" || isCutShort(reply.real_size, reply.diffs.length),
    commitMessages: trimmed(reply.commits).reverse(),
  };
}

/** The newest diff, whichever that is. `fileCount` is the merge request's `changes_count`. */
async function readNewest(
  client: Client,
  { repository, number }: Address,
  fileCount: string | null | undefined,
): Promise<RevisionContent> {
  const api = new MergeRequests(client.options);
  const unpaged = async () => {
    // gitbeaker's `showChanges` prints a deprecation warning.
    const reply = await api.requester.get(
      `projects/${encodeURIComponent(repository)}/merge_requests/${number}/changes`,
    );
    return parseReply(changesSchema, Promise.resolve(reply.body));
  };
  const [{ changes, overflow }, commits] = await Promise.all([
    readAll(diffEntrySchema, (page) => api.allDiffs(repository, number, page), DIFFS_PER_PAGE)
      .catch(nullIfUnsupported)
      .then((changes) => (changes ? { changes, overflow: false } : unpaged())),
    readPage(commitSchema, (page) => api.allCommits(repository, number, page)).catch(nullOnHostError),
  ]);
  return {
    files: listChangedFiles(changes),
    partial: overflow || isCutShort(fileCount, changes.length),
    commitMessages: trimmed(commits?.items).reverse(),
  };
}

/** The diff of any two commits. Null when one of them is gone, or the server has no compare endpoint. */
async function readComparison(
  client: Client,
  project: string,
  { base, head }: Revision,
): Promise<RevisionContent | null> {
  const reply = await parseReply(comparisonSchema, new Repositories(client.options).compare(project, base, head)).catch(
    nullIfUnsupported,
  );
  if (!reply) return null;
  return {
    files: listChangedFiles(reply.diffs),
    partial: reply.compare_timeout,
    commitMessages: trimmed(reply.commits),
  };
}

/** GitLab counts files as "1000+" when it dropped some. */
function isCutShort(count: string | null | undefined, listed: number): boolean {
  return Boolean(count && (count.endsWith("+") || Number(count) > listed));
}

function trimmed(messages: string[] | null | undefined): string[] {
  return (messages ?? []).map((message) => message.trimEnd());
}
