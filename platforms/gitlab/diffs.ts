import { MergeRequests, Repositories } from "@gitbeaker/rest";
import type { Revision } from "../../src/domain/change.ts";
import type { Address } from "../../src/ports/platform.ts";
import { type ListedFile, listChangedFiles } from "./change.ts";
import type { Client } from "./client.ts";
import { lacking, unanswered } from "./failure.ts";
import { readAll, readPage } from "./paging.ts";
import { Changes, Commit, Comparison, DiffEntry, parsed, VersionWithDiffs } from "./schema.ts";

/** Servers before about 17.11 answer 500 to a larger page of diffs. */
const DIFFS_PER_PAGE = 30;

export interface RevisionContent {
  files: ListedFile[];
  partial: boolean;
  commitMessages: string[];
}

/** The best source: whole, and tied to its commits. For a large change the one reply can be too long or time out. */
export async function readVersion(client: Client, address: Address, id: number): Promise<RevisionContent> {
  const request = new MergeRequests(client.options).showDiffVersion(address.repository, address.number, id);
  const reply = await parsed(VersionWithDiffs, request);
  return {
    files: listChangedFiles(reply.diffs),
    partial: reply.state === "overflow" || isCutShort(reply.real_size, reply.diffs.length),
    commitMessages: trimmed(reply.commits).reverse(),
  };
}

/** The newest diff, whichever that is. `fileCount` is the merge request's `changes_count`. */
export async function readNewest(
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
    return parsed(Changes, Promise.resolve(reply.body));
  };
  const [{ changes, overflow }, commits] = await Promise.all([
    readAll(DiffEntry, (page) => api.allDiffs(repository, number, page), DIFFS_PER_PAGE)
      .catch(lacking)
      .then((changes) => (changes ? { changes, overflow: false } : unpaged())),
    readPage(Commit, (page) => api.allCommits(repository, number, page)).catch(unanswered),
  ]);
  return {
    files: listChangedFiles(changes),
    partial: overflow || isCutShort(fileCount, changes.length),
    commitMessages: trimmed(commits?.items).reverse(),
  };
}

/** Any two commits. Null when the server knows one of them no longer, or compares nothing. */
export async function readComparison(
  client: Client,
  project: string,
  { base, head }: Revision,
): Promise<RevisionContent | null> {
  const reply = await parsed(Comparison, new Repositories(client.options).compare(project, base, head)).catch(lacking);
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
