import * as z from "zod";
import type { Person } from "../../src/domain/finding.ts";
import { HostError, type HostFailure } from "../../src/ports/platform.ts";

// The SDK turns the names of enum values into numbers, so replies that pass through it hold numbers.

/** Undefined for anything but JSON. A byte order mark, which some replies have, is dropped. */
export function jsonOf(bytes: Uint8Array | null): unknown {
  try {
    return bytes ? JSON.parse(new TextDecoder().decode(bytes)) : undefined;
  } catch {
    return undefined;
  }
}

export const listOf = <T extends z.ZodType>(item: T) =>
  z.object({ value: z.array(item) }).transform((list) => list.value);

/** Ids come in either letter case, depending on the route. */
export const idSchema = z.string().min(1).toLowerCase();
const text = z.string().catch("");
const flag = z.boolean().catch(false);
const objectId = idSchema.nullable().catch(null);
export const commitRefSchema = z
  .object({ commitId: idSchema })
  .transform((commit) => commit.commitId)
  .nullable()
  .catch(null);

export const personSchema = z
  .object({ id: idSchema, uniqueName: text, displayName: text })
  .transform(({ id, uniqueName, displayName }): Person => ({ id, name: uniqueName || displayName || id }));

export const errorSchema = z.object({ message: text, typeKey: text }).catch({ message: "", typeKey: "" });

export const locationsSchema = listOf(z.object({ id: idSchema, releasedVersion: text }));

export const connectionSchema = z
  .object({
    authenticatedUser: z.object({
      id: idSchema,
      providerDisplayName: text,
      properties: z
        .object({ Account: z.object({ $value: text }) })
        .nullable()
        .catch(null),
    }),
  })
  .transform(({ authenticatedUser: user }): Person => {
    return { id: user.id, name: user.properties?.Account.$value || user.providerDisplayName || user.id };
  });

export const repositorySchema = z.object({
  id: idSchema,
  name: z.string(),
  defaultBranch: text,
  project: z.object({ id: idSchema, name: z.string() }),
});

export const labelsSchema = z.array(z.object({ name: z.string(), active: z.boolean().catch(true) }));

export const pullRequestSchema = z.object({
  repository: repositorySchema,
  status: z.number(),
  isDraft: flag,
  title: text,
  description: text,
  createdBy: personSchema,
  reviewers: z.array(z.object({ id: idSchema })).catch([]),
  labels: labelsSchema.catch([]),
  sourceRefName: z.string(),
  targetRefName: z.string(),
  forkSource: z.object({ name: z.string() }).nullable().catch(null),
  supportsIterations: z.boolean().catch(true),
});

export const iterationSchema = z.object({
  id: z.number(),
  sourceRefCommit: commitRefSchema,
  targetRefCommit: commitRefSchema,
  commonRefCommit: commitRefSchema,
});
export type Iteration = z.infer<typeof iterationSchema>;

export const changeEntrySchema = z.object({
  changeTrackingId: z.number().optional().catch(undefined),
  changeType: z.number(),
  originalPath: text,
  sourceServerItem: text,
  item: z.object({ path: text, objectId, originalObjectId: objectId, isFolder: flag, gitObjectType: text }).nullish(),
});

export const changesSchema = z.object({ changeEntries: z.array(changeEntrySchema), nextSkip: z.number().catch(0) });

export const itemSchema = z.object({
  path: text,
  objectId,
  commitId: objectId,
  isFolder: flag,
  gitObjectType: z.number().catch(0),
});

export const refsSchema = z.array(z.object({ name: z.string(), objectId: idSchema }));

export const commitSchema = z.object({ commitId: idSchema, comment: text, commentTruncated: flag });

export const commentSchema = z.object({
  id: z.number(),
  author: personSchema.nullable().catch(null),
  content: text,
  commentType: z.number().catch(0),
  usersLiked: z.array(z.object({ id: idSchema })).catch([]),
  publishedDate: z.date().optional().catch(undefined),
  isDeleted: flag,
});

export const statusSchema = z.object({
  context: z.object({ name: text, genre: text }).nullish(),
  createdBy: z.object({ id: idSchema }).nullable().catch(null),
});

export const threadSchema = z.object({
  id: z.number(),
  status: z.number().catch(0),
  isDeleted: flag,
  comments: z.array(commentSchema).nullish(),
});

/** What the client hands to the SDK in place of a stream. Null bytes: the body was over its limit. */
export const downloadSchema = z.object({
  bytes: z.custom<Uint8Array>((value) => value instanceof Uint8Array).nullable(),
});

export function parseReply<T>(schema: z.ZodType<T>, reply: unknown, failure: HostFailure): T {
  const parsed = schema.safeParse(reply);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join(".") || "the body";
  throw new HostError(
    failure,
    `Azure DevOps sent a reply that could not be read (at ${field}). Check the token, AZURE_DEVOPS_URL and any proxy in between.`,
  );
}
