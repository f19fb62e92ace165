import type { Person } from "../../domain/finding.ts";
import {
  type Address,
  type Conversation,
  type Description,
  HostError,
  type MergeRequest,
} from "../../ports/platform.ts";
import { nextPostponement, RETRY } from "../../ports/retry.ts";
import { createJury, type Jury, reviewAllowance } from "../../review/input/jury.ts";
import { withBackup } from "../state/backup.ts";
import { type MergeRequestView, readRecord } from "../state/record.ts";
import { dryRunNotes, withoutWrites, withUnposted } from "./dry-run.ts";
import { DiffNotReady, PinnedRevision } from "./pinned-revision.ts";
import type { Services } from "./services.ts";

/** What a job leases before it starts. With less, so many could start that the day's money ended halfway through all. */
const FIRST_LEASE = { usd: 2, usdPerLine: 0.0005 };

/** What the handler of one event works with. */
export interface MergeRequestContext {
  readonly services: Services;
  /** The host's adapter. In a dry run its writes go to our own storage. */
  readonly mergeRequest: MergeRequest;
  readonly isDryRun: boolean;
  /** What was last read. Publishing adds its own writes to it. */
  view: MergeRequestView;
  /** The code, at the revision that the merge request had when the context was opened. */
  readonly pinned: PinnedRevision;
}

export async function openContext(given: Services, address: Address): Promise<MergeRequestContext> {
  const real = given.host.mergeRequest(address);
  const [description, posted] = await Promise.all([real.describe(), real.conversation()]);
  const isDryRun = given.deployment.isDryRun(description.project);
  const [services, mergeRequest, conversation] = isDryRun
    ? [{ ...given, notes: dryRunNotes(given.notes) }, withoutWrites(real, given), withUnposted(posted, given.notes)]
    : [given, real, posted];
  const view = viewOf(services, mergeRequest, description, conversation);
  return { services, mergeRequest, isDryRun, view, pinned: new PinnedRevision(services, mergeRequest, description) };
}

/** Runs `work` on a merge request. If it needs a diff that the host has not computed yet, the job is postponed. */
export async function withContext<Value>(
  services: Services,
  address: Address,
  work: (context: MergeRequestContext) => Promise<Value>,
): Promise<Value> {
  try {
    return await work(await openContext(services, address));
  } catch (error) {
    if (!(error instanceof DiffNotReady)) throw error;
    const noDiff =
      "The host has no diff for this merge request. Check that both of its branches exist, then comment `/review`.";
    const postponed = nextPostponement(services.checkpoints, "diff:waits", RETRY.diffNotReady, error.message);
    throw postponed ?? new HostError("refused", noDiff);
  }
}

/** Reads the description and the comments again. False if the head or the target has moved, or it was closed. */
export async function rereadView(context: MergeRequestContext): Promise<boolean> {
  const { services, mergeRequest } = context;
  const [description, conversation] = await Promise.all([mergeRequest.describe(), mergeRequest.conversation()]);
  context.view = viewOf(services, mergeRequest, description, conversation);
  const [now, then] = [context.view.description, context.pinned.description];
  return now.open === then.open && now.revision?.head === then.revision?.head && now.targetBranch === then.targetBranch;
}

export async function mayCommand(
  { mergeRequest, view, pinned }: MergeRequestContext,
  person: Person,
): Promise<boolean> {
  if (await mergeRequest.mayCommand(person.id, view.description)) return true;
  const names = [person.id, person.name].filter(Boolean).map((name) => name.toLowerCase());
  const { allow_commands } = await pinned.settings();
  return allow_commands.some((entry) => names.includes(entry.replace(/^@/, "").toLowerCase()));
}

/** The models, under this job's share of the day's budget. */
export async function leaseJury({ services, view, pinned }: MergeRequestContext): Promise<Jury> {
  const { deployment, checkpoints, network } = services;
  const [settings, { files }] = await Promise.all([pinned.settings(), pinned.change()]);
  const wanted = reviewAllowance(deployment, settings.max_usd_per_review);
  const lines = files.reduce((sum, { hunks }) => hunks.reduce((more, hunk) => more + hunk.lines.length, sum), 0);
  const allowance = await services.lease(
    view.description.project,
    wanted,
    FIRST_LEASE.usd + lines * FIRST_LEASE.usdPerLine,
  );
  return createJury(deployment, allowance, checkpoints, network);
}

function viewOf(
  { deployment, notes, inJob }: Services,
  mergeRequest: MergeRequest,
  description: Description,
  conversation: Conversation,
): MergeRequestView {
  const record = withBackup(readRecord(conversation, deployment.formerBotIds), notes);
  return { description, record, traits: mergeRequest.traits, inJob };
}
