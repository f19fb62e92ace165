import * as z from "zod";
import type { Person } from "../../src/domain/finding.ts";
import { HostError } from "../../src/ports/platform.ts";

export const Id = z.union([z.number(), z.string().min(1)]).transform(String);
const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

export const User = z
  .object({ id: Id, username: Text })
  .transform(({ id, username }): Person => ({ id, name: username }));
export const Created = z.object({ id: Id });
export const Member = z.object({ access_level: z.number() });
export const Branch = z.object({ commit: z.object({ id: z.string() }) });
export const Project = z.object({ id: Id, path_with_namespace: z.string(), default_branch: z.string().nullish() });
export type Project = z.infer<typeof Project>;
export const TreeEntry = z.object({ path: z.string(), type: z.string() });

export const MergeRequestReply = z.object({
  project_id: Id.nullish(),
  source_project_id: Id.nullish(),
  web_url: z.string(),
  references: z.object({ full: Text }).nullish(),
  title: Text,
  description: Text,
  author: User,
  reviewers: z.array(User).nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).nullish(),
  state: z.string(),
  draft: z.boolean().nullish(),
  work_in_progress: z.boolean().nullish(),
  source_branch: z.string(),
  target_branch: z.string(),
  sha: Text,
  changes_count: Id.nullish().catch(null),
  diff_refs: z.object({ base_sha: Text, start_sha: Text, head_sha: Text }).nullish(),
  head_pipeline: z.object({ id: z.number(), sha: Text, project_id: Id.nullish() }).nullish(),
});
export type MergeRequestReply = z.infer<typeof MergeRequestReply>;

export const Version = z.object({
  id: z.number(),
  base_commit_sha: Text,
  start_commit_sha: Text,
  head_commit_sha: Text,
});
export type Version = z.infer<typeof Version>;

export const DiffEntry = z.object({
  old_path: z.string(),
  new_path: z.string(),
  a_mode: Text,
  b_mode: Text,
  new_file: z.boolean().nullish(),
  renamed_file: z.boolean().nullish(),
  deleted_file: z.boolean().nullish(),
  collapsed: z.boolean().nullish(),
  too_large: z.boolean().nullish(),
  diff: Text,
});
export type DiffEntry = z.infer<typeof DiffEntry>;

export const Commit = z.object({ message: Text, title: Text }).transform(({ message, title }) => message || title);

export const VersionWithDiffs = z.object({
  state: Text,
  real_size: Id.nullish().catch(null),
  commits: z.array(Commit).nullish(),
  diffs: z.array(DiffEntry),
});

const Flag = z.boolean().catch(false);
export const Changes = z.object({ changes: z.array(DiffEntry), overflow: Flag });
export const Comparison = VersionWithDiffs.pick({ commits: true, diffs: true }).extend({ compare_timeout: Flag });

export const Discussion = z.object({
  id: Id,
  notes: z.array(
    z.object({
      id: Id,
      body: Text,
      author: User,
      system: z.boolean().nullish(),
      resolved: z.boolean().nullish(),
      resolved_by: User.nullish(),
    }),
  ),
});
export type Discussion = z.infer<typeof Discussion>;

/** An external tracker's issue has neither a project nor a number. */
export const Issue = z.object({
  iid: Id.nullish(),
  project_id: Id.nullish(),
  title: Text,
  description: Text,
  confidential: z.boolean().nullish(),
});

export const CommitStatus = z.object({
  id: Id,
  name: Text,
  status: Text,
  ref: Text,
  pipeline_id: z.number().nullish(),
});

export const Blobs = z.object({
  errors: z.array(z.unknown()).max(0).nullish(),
  data: z.object({
    project: z.object({
      repository: z.object({
        blobs: z.object({
          nodes: z.array(
            z.object({ path: z.string(), size: Id.transform(Number).nullish(), rawTextBlob: z.string().nullish() }),
          ),
        }),
      }),
    }),
  }),
});

export async function parsed<T>(schema: z.ZodType<T>, reply: Promise<unknown>): Promise<T> {
  const result = schema.safeParse(await reply);
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join(".") || "its top";
  throw new HostError("misconfigured", `GitLab's reply has an unknown form at ${field}. Check GITLAB_URL.`);
}
