import { MergeRequests } from "@gitbeaker/rest";
import type { Revision } from "../../src/change/change.ts";
import { type Address, failedWith } from "../../src/platform.ts";
import { type ListedFile, listChangedFiles } from "./change.ts";
import type { Client } from "./client.ts";
import { absent, unanswered, unsupported } from "./failure.ts";
import { readAll, readPage } from "./paging.ts";
import { remember } from "./remember.ts";
import { Commit, DiffEntry, MergeRequestReply, parsed, Version, VersionWithDiffs } from "./schema.ts";

/** Servers before about 17.11 answer 500 to a larger page of diffs. */
const DIFFS_PER_PAGE = 30;

export interface RevisionContent {
  files: ListedFile[];
  partial: boolean;
  commitMessages: string[];
}

/** A merge request's diff versions, and what was last read of the merge request itself. */
export class Revisions {
  readonly #api: MergeRequests;
  readonly #address: Address;
  readonly #contents = remember((base: string, head: string) => this.#load({ base, head }));
  readonly #lookUp = remember((base: string, head: string) => this.#search({ base, head }));
  #latest: Promise<MergeRequestReply> | undefined;
  #recent: Promise<Version[]> | undefined;

  constructor(client: Client, address: Address) {
    this.#api = new MergeRequests(client.options);
    this.#address = address;
  }

  refresh(): Promise<MergeRequestReply> {
    const reply = parsed(MergeRequestReply, this.#api.show(this.#address.repository, this.#address.number));
    this.#latest = reply;
    reply.catch(() => {
      if (this.#latest === reply) this.#latest = undefined;
    });
    return reply;
  }

  latest(): Promise<MergeRequestReply> {
    return this.#latest ?? this.refresh();
  }

  /** Asks for the newest versions ahead of need, which saves a round trip. A search asks again if this fails. */
  prefetch(): void {
    this.#recent ??= readPage(Version, this.#versionsPage).then(
      ({ items }) => items,
      () => [],
    );
  }

  /** Null when GitLab has no such revision. */
  content({ base, head }: Revision): Promise<RevisionContent | null> {
    return this.#contents(base, head);
  }

  /** The target branch's tip when the revision was made, which a position must name. */
  async startOf(revision: Revision): Promise<string | null> {
    const { diff_refs: refs } = await this.latest();
    if (refs?.base_sha === revision.base && refs.head_sha === revision.head) return refs.start_sha;
    return (await this.#lookUp(revision.base, revision.head))?.start_commit_sha ?? null;
  }

  readonly #versionsPage = (page: { showExpanded: true }) =>
    this.#api.allDiffVersions(this.#address.repository, this.#address.number, page);

  async #search({ base, head }: Revision): Promise<Version | undefined> {
    const matches = (version: Version) => version.base_commit_sha === base && version.head_commit_sha === head;
    const known = (await this.#recent)?.find(matches);
    return known ?? (await readAll(Version, this.#versionsPage).catch(absent))?.find(matches);
  }

  async #load(revision: Revision): Promise<RevisionContent | null> {
    let failure: unknown;
    const whole = await this.#readVersion(revision).catch((error) => {
      failure = error;
      return unsupported(error);
    });
    if (whole) return whole;
    if (!(await this.#isCurrent(revision))) {
      if (failedWith(failure, "unavailable")) throw failure;
      return null;
    }
    const paged = await this.#readCurrent();
    // These pages name no commit, so a push among them would mix two revisions.
    return (await this.#isCurrent(revision)) ? paged : null;
  }

  /** One reply holds it all, which for a large change can be too long or time out. */
  async #readVersion({ base, head }: Revision): Promise<RevisionContent | null> {
    const version = await this.#lookUp(base, head);
    if (!version) return null;
    const request = this.#api.showDiffVersion(this.#address.repository, this.#address.number, version.id);
    const reply = await parsed(VersionWithDiffs, request);
    return {
      files: listChangedFiles(reply.diffs),
      partial: reply.state === "overflow" || isCutShort(reply.real_size, reply.diffs.length),
      commitMessages: oldestFirst(reply.commits),
    };
  }

  async #readCurrent(): Promise<RevisionContent> {
    const { repository, number } = this.#address;
    const [diffs, commits, { changes_count }] = await Promise.all([
      readAll(DiffEntry, (page) => this.#api.allDiffs(repository, number, page), DIFFS_PER_PAGE),
      readPage(Commit, (page) => this.#api.allCommits(repository, number, page)).catch(unanswered),
      this.latest(),
    ]);
    const partial = isCutShort(changes_count, diffs.length);
    return { files: listChangedFiles(diffs), partial, commitMessages: oldestFirst(commits?.items) };
  }

  async #isCurrent({ base, head }: Revision): Promise<boolean> {
    const { diff_refs: refs } = await this.refresh();
    return refs?.base_sha === base && refs.head_sha === head;
  }
}

/** GitLab counts files as "1000+" when it dropped some. */
function isCutShort(count: string | null | undefined, listed: number): boolean {
  return Boolean(count && (count.endsWith("+") || Number(count) > listed));
}

function oldestFirst(messages: string[] | null | undefined): string[] {
  return (messages ?? []).map((message) => message.trimEnd()).reverse();
}
