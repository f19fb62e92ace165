import type { Change, Revision } from "../../domain/change.ts";
import type { Person } from "../../domain/finding.ts";
import {
  type Address,
  type Background,
  type Description,
  HostError,
  type HostTraits,
  type MergeRequest,
} from "../../ports/platform.ts";
import { Postponed, step } from "../../ports/store.ts";
import { createJury, type Jury, reviewAllowance } from "../../review/input/jury.ts";
import { openWorkspace, type Workspace } from "../../review/input/workspace.ts";
import type { MergeRequestView } from "../state/findings.ts";
import { type MergeRequestRecord, readRecord } from "../state/record.ts";
import { withoutWrites } from "./dry-run.ts";
import { admitting, estimateMemory } from "./memory.ts";
import type { Services } from "./services.ts";

const PREPARING_WAITS_MS = [500, 1000, 2000, 4000, 8000, 15_000, 30_000, 60_000];

/** One look at a merge request, pinned to the revision that it had then. The rest is read on first use. */
export class Visit implements MergeRequestView {
  readonly services: Services;
  readonly mergeRequest: MergeRequest;
  readonly traits: HostTraits;
  description: Description;
  record: MergeRequestRecord;
  readonly #pinned: Description;
  #change: Promise<Change> | undefined;
  #background: Promise<Background> | undefined;
  #workspace: Promise<Workspace> | undefined;

  private constructor(services: Services, mergeRequest: MergeRequest, [description, record]: Look) {
    this.services = services;
    this.mergeRequest = mergeRequest;
    this.traits = mergeRequest.traits;
    this.description = description;
    this.#pinned = description;
    this.record = record;
  }

  static async open(services: Services, address: Address): Promise<Visit> {
    const real = services.host.mergeRequest(address);
    const mergeRequest = services.deployment.dryRun ? withoutWrites(real, services.log) : real;
    return new Visit(services, mergeRequest, await look(services, mergeRequest));
  }

  /** Throws `Postponed` while the host is still preparing the diff. */
  get revision(): Revision {
    if (this.#pinned.revision) return this.#pinned.revision;
    const waits = Number(this.services.checkpoints.get("visit:waits") ?? 0);
    const waitMs = PREPARING_WAITS_MS[waits];
    if (waitMs === undefined)
      throw new HostError(
        "refused",
        "The host has no diff for this merge request. Check that both of its branches exist, then comment `/review`.",
      );
    this.services.checkpoints.set("visit:waits", waits + 1);
    throw new Postponed("The host is still preparing the diff.", waitMs);
  }

  /** Reads the description and the comments afresh. False if the head or the target has moved, or it was closed. */
  async lookAgain(): Promise<boolean> {
    [this.description, this.record] = await look(this.services, this.mergeRequest);
    const [now, then] = [this.description, this.#pinned];
    return (
      now.open === then.open && now.revision?.head === then.revision?.head && now.targetBranch === then.targetBranch
    );
  }

  change(): Promise<Change> {
    this.#change ??= this.mergeRequest.change(this.revision).then((change) => {
      if (!change) throw new HostError("unavailable", "The host has no diff for the head yet.");
      this.services.admit?.(estimateMemory(change));
      return change;
    });
    return this.#change;
  }

  /** Checkpointed, so that a later attempt asks the same questions though the target branch has moved. */
  background(): Promise<Background> {
    const { revision } = this;
    const key = `visit:background:${revision.head}:${this.#pinned.targetBranch}`;
    this.#background ??= step(this.services.checkpoints, key, () =>
      this.mergeRequest.background(this.#pinned, revision),
    );
    return this.#background;
  }

  workspace(): Promise<Workspace> {
    const { host, deployment } = this.services;
    this.#workspace ??= this.background().then(({ targetCommit }) =>
      openWorkspace({
        repository: admitting(this.mergeRequest.repository, this.services),
        revision: this.revision,
        targetCommit,
        reviewConfig: deployment.reviewConfig,
        repositoryNamed: (name) => host.repositoryNamed(name),
        expected: this.#change,
      }),
    );
    return this.#workspace;
  }

  async mayCommand(person: Person): Promise<boolean> {
    if (await this.mergeRequest.mayCommand(person.id, this.description)) return true;
    const names = [person.id, person.name].filter(Boolean).map((name) => name.toLowerCase());
    const { allow_commands } = (await this.workspace()).loaded.settings;
    return allow_commands.some((entry) => names.includes(entry.replace(/^@/, "").toLowerCase()));
  }

  async jury(): Promise<Jury> {
    const { deployment, checkpoints, network } = this.services;
    const wanted = reviewAllowance(deployment, (await this.workspace()).loaded.settings.max_usd_per_review);
    return createJury(deployment, await this.services.lease(this.description.project, wanted), checkpoints, network);
  }
}

type Look = [Description, MergeRequestRecord];

async function look({ deployment }: Services, mergeRequest: MergeRequest): Promise<Look> {
  const [description, conversation] = await Promise.all([mergeRequest.describe(), mergeRequest.conversation()]);
  return [description, readRecord(conversation, deployment.formerBotIds)];
}
