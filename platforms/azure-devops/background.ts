import * as z from "zod";
import type { Revision } from "../../src/domain/change.ts";
import type { Background, Description } from "../../src/ports/platform.ts";
import { nullOnHostError } from "../common/failure.ts";
import type { Client } from "./client.ts";
import { nullIfUnsupported } from "./failure.ts";
import type { AzureRepository } from "./repository.ts";
import type { PullRequestRef, Revisions } from "./revisions.ts";
import { commitSchema, listOf } from "./schema.ts";

const MAX_WORK_ITEMS = 20;
/** The list cuts long messages, and each whole one costs a request. */
const MAX_COMMIT_READS = 20;
const TEXT_FIELDS = ["System.Description", "Microsoft.VSTS.TCM.ReproSteps", "Microsoft.VSTS.Common.AcceptanceCriteria"];
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };

const workItemSchema = z.object({
  id: z.coerce.string(),
  fields: z.record(z.string(), z.string().catch("")),
  multilineFieldsFormat: z.record(z.string(), z.string().toLowerCase()).catch({}),
});

export async function readBackground(
  client: Client,
  pullRequest: PullRequestRef,
  revisions: Revisions,
  repository: AzureRepository,
  { targetBranch, project }: Description,
  revision: Revision,
): Promise<Background> {
  const [tip, messages, issues] = await Promise.all([
    repository.branchTip(targetBranch).catch(nullOnHostError),
    commitMessages(client, pullRequest),
    workItems(client, pullRequest, project.split("/")[0] ?? "").catch(nullOnHostError),
  ]);
  const targetCommit = tip ?? (await revisions.find(revision))?.targetRefCommit ?? revision.base;
  return { targetCommit, commitMessages: messages, issues: issues ?? [] };
}

/** Oldest first. */
async function commitMessages(client: Client, { id, number, project }: PullRequestRef): Promise<string[]> {
  const listed = await client
    .git(z.array(commitSchema), (git) => git.getPullRequestCommits(id, number, project))
    .catch(nullIfUnsupported);
  const commits = listed ?? [];
  const cut = new Set(commits.filter((commit) => commit.commentTruncated).slice(0, MAX_COMMIT_READS));
  const messages = commits.map(async (commit) => {
    if (!cut.has(commit)) return commit.comment;
    const whole = await client
      .git(commitSchema, (git) => git.getCommit(commit.commitId, id, project))
      .catch(nullOnHostError);
    return whole?.comment || commit.comment;
  });
  return (await Promise.all(messages)).map((message) => message.trimEnd()).reverse();
}

/** Work items of other projects are left out: the pull request's readers may have no right to them. */
async function workItems(
  client: Client,
  pullRequest: PullRequestRef,
  projectName: string,
): Promise<Background["issues"]> {
  const { id, number, project } = pullRequest;
  const refs = await client.git(z.array(z.object({ id: z.coerce.number() })), (git) =>
    git.getPullRequestWorkItemRefs(id, number, project),
  );
  if (refs.length === 0) return [];
  const ids = refs.slice(0, MAX_WORK_ITEMS).map((ref) => ref.id);
  // No fields are named, because naming one that the project's process lacks fails the call.
  const items = await client.rest(
    listOf(workItemSchema.nullable()),
    "GET",
    `wit/workitems?ids=${ids}&errorPolicy=omit`,
  );
  return items
    .filter((item) => item !== null)
    .filter(({ fields }) => (fields["System.TeamProject"] ?? projectName).toLowerCase() === projectName.toLowerCase())
    .map(({ id, fields, multilineFieldsFormat: formats }) => {
      const texts = TEXT_FIELDS.map((name) =>
        formats[name] === "markdown" ? fields[name] : plainText(fields[name] ?? ""),
      );
      return { reference: `#${id}`, title: fields["System.Title"] ?? "", body: texts.filter(Boolean).join("\n\n") };
    });
}

function plainText(html: string): string {
  return html
    .replace(/<li\b[^<>]*>/gi, "\n- ")
    .replace(/<br\b[^<>]*>|<\/(?:p|div|h\d|tr|ul|ol|pre)>/gi, "\n")
    .replace(/<\/t[dh]>/gi, " ")
    .replace(/<[a-z/!][^<>]*>/gi, "")
    .replace(/&(#x[0-9a-f]{1,5}|#\d{1,6}|[a-z]{2,4});/gi, (entity, name: string) =>
      name.startsWith("#") ? String.fromCodePoint(Number(`0${name.slice(1)}`)) : (ENTITIES[name] ?? entity),
    )
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
