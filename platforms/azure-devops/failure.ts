import { HostError } from "../../src/ports/platform.ts";
import { truncate } from "../../src/text/strings.ts";
import { nullIf } from "../common/failure.ts";
import type { HostReply } from "../common/transport.ts";
import { errorSchema, jsonOf } from "./schema.ts";

/** The server has no such route at all, which differs from a missing thing at a known route. */
export class NoSuchRoute extends HostError {}

export function scopeFor(path: string): string {
  return /\/_apis\/wit\//i.test(path) ? "Work Items (Read)" : "Code (Read & write)";
}

/** Turns a 4xx reply into an error that names the cause and the fix. */
export function explainFailure({ status, bytes }: HostReply, request: string): HostError {
  const { message, typeKey } = errorSchema.parse(jsonOf(bytes));
  const said = [truncate(message, 400), typeKey && `(${typeKey})`].filter(Boolean).join(" ");
  const saying = (fix: string): string =>
    [`Azure DevOps answered ${status} to ${request}.`, said, fix].filter(Boolean).join(" ");
  if (status === 403) {
    const role = "its account a role with the permission for this, such as Contributors";
    return new HostError("forbidden", saying(`The token needs the scope ${scopeFor(request)}, and ${role}.`));
  }
  if (status === 405) return new NoSuchRoute("refused", saying(""));
  if (status !== 404) return new HostError("refused", saying(""));
  const missing = "It was not found, or the token's account may not see it.";
  if (typeKey) return new HostError("not-found", saying(missing));
  return new NoSuchRoute("not-found", saying(`${missing} If nothing is found, check AZURE_DEVOPS_URL.`));
}

const REPOSITORY_GONE = /TF200016|TF401019|TF401029|TF401175|RepositoryNotFound|UnresolvableToCommit/;

/** For a thing that may not exist, or a route that the server may not offer. An outage is rethrown. */
export const nullIfUnsupported = nullIf(["not-found", "refused"], REPOSITORY_GONE);
