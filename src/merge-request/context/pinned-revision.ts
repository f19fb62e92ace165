import type { Settings } from "../../config/settings.ts";
import { type Change, diffLines, type Revision } from "../../domain/change.ts";
import { type Background, type Description, HostError, type MergeRequest } from "../../ports/platform.ts";
import type { Repository } from "../../ports/repository.ts";
import { step } from "../../ports/store.ts";
import { openWorkspace, type Workspace } from "../../review/input/workspace.ts";
import type { Services } from "./services.ts";

/** A diff is held as lines, as prompt text, as that text's JSON, and in the requests under way. */
const BYTES_PER_CHARACTER = 5;
const BYTES_PER_LINE = 120;

/** `withContext` turns this into a wait. */
export class DiffNotReady extends Error {
  constructor() {
    super("The host is still preparing the diff.");
  }
}

/** Reads a merge request's code at one base and head. Each part is read once, on first use. */
export class PinnedRevision {
  /** As it was when the revision was pinned. */
  readonly description: Description;
  readonly #services: Services;
  readonly #mergeRequest: MergeRequest;
  #change: Promise<Change> | undefined;
  #background: Promise<Background> | undefined;
  #workspace: Promise<Workspace> | undefined;

  constructor(services: Services, mergeRequest: MergeRequest, description: Description) {
    this.#services = services;
    this.#mergeRequest = mergeRequest;
    this.description = description;
  }

  /** Throws `DiffNotReady` if the host had no diff yet. So do the other methods. */
  requireRevision(): Revision {
    if (!this.description.revision) throw new DiffNotReady();
    return this.description.revision;
  }

  async change(): Promise<Change> {
    this.#change ??= this.#mergeRequest.change(this.requireRevision()).then((change) => {
      if (!change) throw new HostError("unavailable", "The host has no diff for the head yet.");
      this.#services.admit?.(estimateMemory(change));
      return change;
    });
    return this.#change;
  }

  /** Checkpointed, so that a retry sends the model the same requests even if the target branch has moved. */
  async background(): Promise<Background> {
    const revision = this.requireRevision();
    // Jobs that were stored by the first release use this key.
    const key = `visit:background:${revision.head}:${this.description.targetBranch}`;
    this.#background ??= step(this.#services.checkpoints, key, () =>
      this.#mergeRequest.background(this.description, revision),
    );
    return this.#background;
  }

  workspace(): Promise<Workspace> {
    const { host, deployment } = this.#services;
    this.#workspace ??= this.background().then(({ targetCommit }) =>
      openWorkspace({
        repository: withMemoryAdmission(this.#mergeRequest.repository, this.#services),
        revision: this.requireRevision(),
        targetCommit,
        reviewConfig: deployment.reviewConfig,
        repositoryNamed: (name) => host.repositoryNamed(name),
        expected: this.#change,
        host: host.name,
      }),
    );
    return this.#workspace;
  }

  async settings(): Promise<Settings> {
    return (await this.workspace()).loaded.settings;
  }
}

/** The memory that reviewing a change takes, in bytes. */
function estimateMemory({ files }: Change): number {
  const lineBytes = (sum: number, { text }: { text: string }): number =>
    sum + text.length * BYTES_PER_CHARACTER + BYTES_PER_LINE;
  return files.reduce((sum, file) => diffLines(file).reduce(lineBytes, sum), 0);
}

/** Reserves memory before a snapshot is read, and releases what it did not need. */
function withMemoryAdmission(repository: Repository, { admit }: Services): Repository {
  const snapshot: Repository["snapshot"] = async (commit, wanted, maxBytes) => {
    admit?.(maxBytes);
    const read = await repository.snapshot(commit, wanted, maxBytes);
    admit?.([...read.files.values()].reduce((sum, text) => sum + text.length, -maxBytes));
    return read;
  };
  // An adapter is a class instance: a spread would lose its methods, and they need it as `this`.
  return new Proxy(repository, {
    get(target, name) {
      if (name === "reserveMemory") return admit;
      const member = name === "snapshot" ? snapshot : Reflect.get(target, name);
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}
