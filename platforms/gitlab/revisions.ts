import { MergeRequests } from "@gitbeaker/rest";
import type { Revision } from "../../src/domain/change.ts";
import { type Address, failedWith } from "../../src/ports/platform.ts";
import { remember } from "../memo.ts";
import type { Client } from "./client.ts";
import { type RevisionContent, readComparison, readNewest, readVersion } from "./diffs.ts";
import { lacking, unsupported } from "./failure.ts";
import { readAll, readPage } from "./paging.ts";
import { MergeRequestReply, parsed, Version } from "./schema.ts";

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
    this.#recent ??= readPage(Version, this.#versionsPage)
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
    lacking(error);
    this.#hasVersions = false;
    return [];
  };

  async #search({ base, head }: Revision): Promise<Version | undefined> {
    const matches = (version: Version) => version.base_commit_sha === base && version.head_commit_sha === head;
    const known = (await this.#recent)?.find(matches);
    if (known || !this.#hasVersions) return known;
    return (await readAll(Version, this.#versionsPage).catch(this.#withoutVersions)).find(matches);
  }

  async #load(revision: Revision): Promise<RevisionContent | null> {
    let failure: unknown;
    const content = await this.#lookUp(revision.base, revision.head)
      .then((version) => version && readVersion(this.#client, this.#address, version.id))
      .catch((error) => {
        failure = error;
        return unsupported(error);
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
    // Its pages name no commit, so a push among them would mix two revisions.
    return isAt(await this.refresh(), revision) ? content : null;
  }
}

function isAt({ diff_refs: refs }: MergeRequestReply, { base, head }: Revision): boolean {
  return refs?.base_sha === base && refs.head_sha === head;
}
