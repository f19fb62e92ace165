import { MergeRequestNoteAwardEmojis } from "@gitbeaker/rest";
import * as z from "zod";
import type { Address, CommentRef, Reactions } from "../../src/ports/platform.ts";
import { nullUnlessBlocked } from "../common/failure.ts";
import { type Client, readAll } from "./client.ts";
import { nullIfNotFound } from "./failure.ts";
import { idSchema } from "./schema.ts";

const QUERY = `query ($fullPath: ID!, $iid: String!, $after: String) {
  project(fullPath: $fullPath) { mergeRequest(iid: $iid) { notes(after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id awardEmoji { nodes { name user { id } } } }
  } } }
}`;

/** GraphQL writes an id as `gid://gitlab/DiffNote/12`. */
const numberSchema = idSchema.transform((id) => id.slice(id.lastIndexOf("/") + 1));
const awardSchema = z.object({ name: z.string(), user: z.object({ id: numberSchema }) });
type Award = z.infer<typeof awardSchema>;
const notesSchema = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() }),
  nodes: z.array(z.object({ id: numberSchema, awardEmoji: z.object({ nodes: z.array(awardSchema) }).nullable() })),
});
const replySchema = z.object({
  errors: z.array(z.unknown()).max(0).nullish(),
  data: z.object({ project: z.object({ mergeRequest: z.object({ notes: notesSchema }) }) }),
});

/** One request for every 100 notes of the merge request. Without GraphQL, one for each comment. */
export async function readReactions(
  client: Client,
  { repository, number }: Address,
  fullPath: () => Promise<string>,
  comments: readonly CommentRef[],
): Promise<Reactions[]> {
  if (comments.length === 0) return [];
  const [self, byNote] = await Promise.all([client.self(), fullPath().then((path) => allAwards(client, path, number))]);
  const api = new MergeRequestNoteAwardEmojis(client.options);
  const count = async ({ commentId }: CommentRef): Promise<Reactions> => {
    const awards = byNote
      ? byNote.get(commentId)
      : await readAll(awardSchema, (page) => api.all(repository, number, Number(commentId), page)).catch(
          nullIfNotFound,
        );
    // A thumb with a skin tone has a longer name, and one person can give several.
    const people = (thumb: string): number =>
      new Set(
        awards?.filter(({ name, user }) => name.startsWith(thumb) && user.id !== self.id).map(({ user }) => user.id),
      ).size;
    return { up: people("thumbsup"), down: people("thumbsdown") };
  };
  return Promise.all(comments.map(count));
}

/** By note id. Null when GraphQL does not answer this query. */
async function allAwards(client: Client, fullPath: string, number: number): Promise<Map<string, Award[]> | null> {
  const awards = new Map<string, Award[]>();
  let after: string | null = null;
  do {
    const reply: unknown = await client
      .graphql(QUERY, { fullPath, iid: String(number), after })
      .catch(nullUnlessBlocked);
    const notes = replySchema.safeParse(reply).data?.data.project.mergeRequest.notes;
    if (!notes) return null;
    for (const { id, awardEmoji } of notes.nodes) awards.set(id, awardEmoji?.nodes ?? []);
    after =
      notes.pageInfo.hasNextPage && notes.pageInfo.endCursor !== after ? (notes.pageInfo.endCursor ?? null) : null;
  } while (after);
  return awards;
}
