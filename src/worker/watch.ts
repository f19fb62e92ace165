import { acceptCommand } from "../conversation/commands/obey.ts";
import { Superseded } from "../conversation/services.ts";
import { Visit } from "../conversation/visit.ts";
import type { HostEvent } from "../platform.ts";
import { Attempt, connect } from "./attempt.ts";
import type { Job, Queue } from "./queue.ts";
import type { Surroundings } from "./surroundings.ts";

/** Cancels the review in flight if the event has made it pointless. A late webhook must not, so the host is asked. */
export async function cancelIfSuperseded(
  attempt: Attempt,
  job: Job,
  event: HostEvent,
  around: Surroundings,
): Promise<void> {
  const { reviewing } = attempt;
  const isSameHead = "head" in event && event.head === reviewing?.revision.head;
  if (!reviewing || (isSameHead && event.kind !== "retargeted" && event.kind !== "changed")) return;
  const { open, revision, targetBranch } = await connect(job, around, around.network)
    .mergeRequest(job.address)
    .describe();
  const stands = open && revision?.head === reviewing.revision.head && targetBranch === reviewing.targetBranch;
  if (!stands) attempt.abort(new Superseded());
}

/** Acknowledges a command that has to wait its turn, and notes the head that its writer saw. */
export async function acknowledgeEarly(job: Job, queue: Queue, around: Surroundings): Promise<void> {
  if (job.task.kind !== "comment") return;
  const glance = new Attempt({ ...job, id: `${job.id}-glance` }, around);
  try {
    const visit = await Visit.open({ ...glance.services(() => {}), checkpoints: new Map() }, job.address);
    if (!around.deployment.allows(visit.description.project)) return;
    const waiting = queue.jobs.find(({ key, startedAt }) => key === job.key && startedAt === null);
    if (waiting) queue.save({ ...waiting, task: { ...job.task, head: visit.description.revision?.head ?? null } });
    await acceptCommand(visit, job.task.comment);
  } finally {
    glance.end();
    glance.checkpoints.clear();
  }
}
