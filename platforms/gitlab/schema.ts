import * as z from "zod";
import type { Person } from "../../src/domain/finding.ts";
import { HostError } from "../../src/ports/platform.ts";

export const idSchema = z.union([z.number(), z.string().min(1)]).transform(String);
const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");

/** Milliseconds since 1970, or undefined for anything but a date. */
const time = z.string().transform(Date.parse).pipe(z.number()).optional().catch(undefined);

export const userSchema = z
  .object({ id: idSchema, username: text })
  .transform(({ id, username }): Person => ({ id, name: username }));
export const createdSchema = z.object({ id: idSchema });
export const memberSchema = z.object({ access_level: z.number() });
export const branchSchema = z.object({ commit: z.object({ id: z.string() }) });
export const projectSchema = z.object({
  id: idSchema,
  path_with_namespace: z.string(),
  default_branch: z.string().nullish(),
  merge_pipelines_enabled: z.boolean().nullish(),
  only_allow_merge_if_pipeline_succeeds: z.boolean().nullish(),
});
export type Project = z.infer<typeof projectSchema>;
export const treeEntrySchema = z.object({ path: z.string(), type: z.string() });

export const mergeRequestSchema = z.object({
  project_id: idSchema.nullish(),
  source_project_id: idSchema.nullish(),
  web_url: z.string(),
  references: z.object({ full: text }).nullish(),
  title: text,
  description: text,
  author: userSchema,
  reviewers: z.array(userSchema).nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).nullish(),
  state: z.string(),
  draft: z.boolean().nullish(),
  work_in_progress: z.boolean().nullish(),
  source_branch: z.string(),
  target_branch: z.string(),
  sha: text,
  changes_count: idSchema.nullish().catch(null),
  diff_refs: z.object({ base_sha: text, start_sha: text, head_sha: text }).nullish(),
  head_pipeline: z
    .object({ id: z.number(), sha: text, ref: text, source: text, project_id: idSchema.nullish() })
    .nullish(),
});
export type MergeRequestReply = z.infer<typeof mergeRequestSchema>;

export const versionSchema = z.object({
  id: z.number(),
  base_commit_sha: text,
  start_commit_sha: text,
  head_commit_sha: text,
});
export type Version = z.infer<typeof versionSchema>;

export const diffEntrySchema = z.object({
  old_path: z.string(),
  new_path: z.string(),
  a_mode: text,
  b_mode: text,
  new_file: z.boolean().nullish(),
  renamed_file: z.boolean().nullish(),
  deleted_file: z.boolean().nullish(),
  collapsed: z.boolean().nullish(),
  too_large: z.boolean().nullish(),
  diff: text,
});
export type DiffEntry = z.infer<typeof diffEntrySchema>;

export const commitSchema = z
  .object({ message: text, title: text })
  .transform(({ message, title }) => message || title);

export const versionWithDiffsSchema = z.object({
  state: text,
  real_size: idSchema.nullish().catch(null),
  commits: z.array(commitSchema).nullish(),
  diffs: z.array(diffEntrySchema),
});

const flag = z.boolean().catch(false);
export const changesSchema = z.object({ changes: z.array(diffEntrySchema), overflow: flag });
export const comparisonSchema = versionWithDiffsSchema
  .pick({ commits: true, diffs: true })
  .extend({ compare_timeout: flag });

export const discussionSchema = z.object({
  id: idSchema,
  notes: z.array(
    z.object({
      id: idSchema,
      body: text,
      author: userSchema,
      system: z.boolean().nullish(),
      internal: z.boolean().nullish(),
      /** The older name of `internal`. */
      confidential: z.boolean().nullish(),
      resolved: z.boolean().nullish(),
      resolved_by: userSchema.nullish(),
      resolved_at: time,
      created_at: time,
    }),
  ),
});
export type Discussion = z.infer<typeof discussionSchema>;

/** An external tracker's issue has neither a project nor a number. */
export const issueSchema = z.object({
  iid: idSchema.nullish(),
  project_id: idSchema.nullish(),
  title: text,
  description: text,
  confidential: z.boolean().nullish(),
});

export const commitStatusSchema = z.object({
  id: idSchema,
  name: text,
  status: text,
  ref: text,
  pipeline_id: z.number().nullish(),
  author: createdSchema.nullish().catch(null),
});

export const blobsSchema = z.object({
  errors: z.array(z.unknown()).max(0).nullish(),
  data: z.object({
    project: z.object({
      repository: z.object({
        blobs: z.object({
          nodes: z.array(
            z.object({
              path: z.string(),
              size: idSchema.transform(Number).nullish(),
              rawTextBlob: z.string().nullish(),
            }),
          ),
        }),
      }),
    }),
  }),
});

export async function parseReply<T>(schema: z.ZodType<T>, reply: Promise<unknown>): Promise<T> {
  const result = schema.safeParse(await reply);
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join(".") || "its top";
  throw new HostError("misconfigured", `GitLab's reply has an unknown form at ${field}. Check GITLAB_URL.`);
}
