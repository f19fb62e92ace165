import * as z from "zod";
import type { Address, HostEvent, Ignored, Trigger, Variables } from "../../src/ports/platform.ts";
import { commitRefSchema, idSchema, personSchema } from "./schema.ts";
import { cloudOrganization } from "./urls.ts";

export const CREATED = "git.pullrequest.created";
export const UPDATED = "git.pullrequest.updated";
export const COMMENTED = "ms.vss-code.git-pullrequest-comment-event";

/** The Test button sends fixed samples, of this repository and this project. */
const SAMPLE_REPOSITORY = "4bc14d40-c903-45e2-872e-0462c7748079";
const SAMPLE_PROJECT = "be9b3917-87e6-42a4-a549-2bc06a7a878f";
const TEST = { ignored: "This is the Test button's sample. The service hook works." };
const MINIMAL = { ignored: 'The payload lacks details. In the service hook, set "Resource details to send" to All.' };
const THREAD_LINK = /\/repositories\/([^/]+)\/pullRequests\/(\d+)\/threads\//i;
/** How the event's English message words the updates that call for a review. */
const PHRASES: [Trigger, string][] = [
  ["pushed", " updated the source branch"],
  ["ready", " published the pull request"],
  ["reopened", " reactivated pull request"],
];

const lenient = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const link = lenient(z.object({ href: z.string() }));
const container = lenient(z.object({ id: lenient(idSchema), baseUrl: lenient(z.string()) }));

const envelopeSchema = z.object({
  eventType: z.string(),
  message: lenient(z.object({ text: z.string() })),
  resource: lenient(z.record(z.string(), z.unknown())),
  resourceContainers: lenient(z.object({ collection: container, project: container })),
});

const pullRequestSchema = z.object({
  pullRequestId: z.number().int().positive(),
  status: z.string().toLowerCase(),
  title: z.string().catch(""),
  repository: z.object({ id: idSchema, name: lenient(z.string()), project: lenient(z.object({ name: z.string() })) }),
  lastMergeSourceCommit: commitRefSchema,
});

const commentSchema = z.object({
  id: z.number(),
  parentCommentId: z.number().catch(0),
  author: lenient(personSchema),
  content: lenient(z.string()),
  commentType: lenient(z.string().toLowerCase()),
  isDeleted: z.boolean().catch(false),
  publishedDate: z.string().catch(""),
  lastContentUpdatedDate: z.string().catch(""),
  _links: lenient(z.object({ self: link, threads: link })),
});
type CommentPayload = z.infer<typeof commentSchema>;

export function parseWebhook(payload: unknown, variables: Variables): HostEvent | Ignored {
  const envelope = envelopeSchema.safeParse(payload).data;
  if (!envelope) return { ignored: "This is not a service hook of Azure DevOps: it has no eventType." };
  const { eventType, resource, resourceContainers: containers } = envelope;
  const pullRequest = pullRequestSchema.safeParse(resource?.pullRequest ?? resource).data;
  const repository = pullRequest?.repository.id ?? addressInLinks(commentSchema.safeParse(resource).data)?.repository;
  if (repository ? repository === SAMPLE_REPOSITORY : containers?.project?.id === SAMPLE_PROJECT) return TEST;
  if (eventType === "git.pullrequest.merged") return { ignored: "A merge attempt changes nothing to review." };
  if (![CREATED, UPDATED, COMMENTED].includes(eventType)) {
    return { ignored: "Only created and updated pull requests, and comments on them, are acted on." };
  }
  // A server may go by several names, so only cloud organizations can be told apart.
  const sender = cloudOrganization(containers?.collection?.baseUrl ?? "");
  const configured = cloudOrganization(variables.AZURE_DEVOPS_URL ?? "");
  if (sender && configured && sender !== configured) {
    return { ignored: "The event is from another organization than AZURE_DEVOPS_URL names." };
  }
  if (eventType === COMMENTED) return commentEvent(resource?.comment ?? resource, pullRequest);
  if (!pullRequest) return MINIMAL;
  if (["completed", "abandoned"].includes(pullRequest.status)) return { ...subjectOf(pullRequest), kind: "closed" };
  const kind = eventType === CREATED ? "opened" : kindOfUpdate(envelope.message?.text ?? "", pullRequest.title);
  return { ...subjectOf(pullRequest), kind, head: pullRequest.lastMergeSourceCommit };
}

/**
 * Only the message says what an update was. It may be switched off or translated, so an unknown one is `changed`.
 * The message also quotes the title, so only its opening words are searched, and a phrase in the title is ignored.
 */
function kindOfUpdate(message: string, title: string): Trigger | "changed" {
  const [action = ""] = message.split(/(?<=pull request)|["\r\n]/, 1);
  const says = (phrase: string): boolean => action.includes(phrase) && !title.includes(phrase.trim());
  return PHRASES.find(([, phrase]) => says(phrase))?.[0] ?? "changed";
}

/** Resource version 1.0 is the bare comment, which names its pull request only inside its links. */
function commentEvent(resource: unknown, pullRequest?: z.infer<typeof pullRequestSchema>): HostEvent | Ignored {
  const comment = commentSchema.safeParse(resource).data;
  if (!comment) return MINIMAL;
  if (comment.isDeleted) return { ignored: "The comment was deleted." };
  if ((comment.commentType ?? "text") !== "text") return { ignored: "This is a system comment." };
  if (Date.parse(comment.lastContentUpdatedDate) > Date.parse(comment.publishedDate)) {
    return { ignored: "The comment was edited. Write a new one to give a command." };
  }
  const address = addressInLinks(comment);
  const subject = pullRequest ? subjectOf(pullRequest) : address && { address, project: "" };
  if (!subject || !comment.author || comment.content === undefined) return MINIMAL;
  return {
    ...subject,
    kind: "comment",
    commentId: String(comment.id),
    threadId: /\/threads\/(\d+)/i.exec(linksOf(comment))?.[1] ?? null,
    inThread: comment.parentCommentId > 0 || comment.id > 1,
    author: comment.author,
    body: comment.content,
  };
}

function linksOf(comment: CommentPayload | undefined): string {
  return `${comment?._links?.threads?.href} ${comment?._links?.self?.href}`;
}

function addressInLinks(comment: CommentPayload | undefined): Address | null {
  const [, repository, number] = THREAD_LINK.exec(linksOf(comment)) ?? [];
  return repository ? { repository: repository.toLowerCase(), number: Number(number) } : null;
}

/** The repository's id is the one name that every kind of payload has. */
function subjectOf({
  repository,
  pullRequestId,
}: z.infer<typeof pullRequestSchema>): Pick<HostEvent, "address" | "project"> {
  return {
    address: { repository: repository.id, number: pullRequestId },
    project: repository.project && repository.name ? `${repository.project.name}/${repository.name}` : "",
  };
}
