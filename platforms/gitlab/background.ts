import { MergeRequests } from "@gitbeaker/rest";
import type { Revision } from "../../src/domain/change.ts";
import type { Address, Background, Description } from "../../src/ports/platform.ts";
import { nullOnHostError, nullUnlessBlocked } from "../common/failure.ts";
import { type Client, readPage } from "./client.ts";
import { branchTip } from "./repository.ts";
import type { Revisions } from "./revisions.ts";
import { issueSchema } from "./schema.ts";

const MAX_ISSUES = 10;
const ISSUE_MENTION = /#\d|\/(issues|work_items)\/\d/;

export async function readBackground(
  client: Client,
  address: Address,
  revisions: Revisions,
  description: Description,
  revision: Revision,
): Promise<Background> {
  const tip = branchTip(client, address.repository, description.targetBranch)
    .catch(nullUnlessBlocked)
    .then(async (commit) => commit ?? ((await revisions.startOf(revision)) || revision.base));
  const [targetCommit, content, { project_id }, linked] = await Promise.all([
    tip,
    revisions.content(revision),
    revisions.latest(),
    linkedIssues(client, address, description),
  ]);
  // The review may quote an issue to people who cannot open a confidential one.
  const shown = linked.filter((issue) => issue.iid && issue.project_id === project_id && !issue.confidential);
  const issues = [...new Map(shown.map((issue) => [issue.iid, issue])).values()]
    .slice(0, MAX_ISSUES)
    .map(({ iid, title, description: body }) => ({ reference: `#${iid}`, title, body }));
  return { targetCommit, commitMessages: content?.commitMessages ?? [], issues };
}

async function linkedIssues(client: Client, { repository, number }: Address, { title, body }: Description) {
  const api = new MergeRequests(client.options);
  const pages = await Promise.all([
    readPage(issueSchema, (page) => api.allIssuesClosed(repository, number, page)).catch(nullOnHostError),
    ISSUE_MENTION.test(`${title}\n${body}`)
      ? readPage(issueSchema, (page) => api.allIssuesRelated(repository, number, page)).catch(nullOnHostError)
      : null,
  ]);
  return pages.flatMap((page) => page?.items ?? []);
}
