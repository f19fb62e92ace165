import { HostError } from "../../src/ports/platform.ts";
import { truncate } from "../../src/text/strings.ts";
import { nullIf } from "../common/failure.ts";
import type { HostReply } from "../common/transport.ts";
import { errorSchema, jsonOf } from "./schema.ts";

/** The server has no such route at all, which differs from a missing thing at a known route. */
export class NoSuchRoute extends HostError {}

export const GATEWAY_FIX = "If a gateway stands in front of the server, put its credentials in AZURE_DEVOPS_HEADERS.";

/** Turns a 4xx reply into an error that names the cause and the fix. A 401 must be of a token that is known to be valid. */
export function explainFailure({ status, bytes }: HostReply, request: string, hasScopes: boolean): HostError {
  const { message, typeKey } = errorSchema.parse(jsonOf(bytes));
  const said = [truncate(message, 400), typeKey && `(${typeKey})`].filter(Boolean).join(" ");
  const saying = (fix: string): string =>
    [`Azure DevOps answered ${status} to ${request}.`, said, fix].filter(Boolean).join(" ");
  if (status === 401 || status === 403) {
    const fix = accessFix(request, hasScopes);
    return new HostError("forbidden", saying(status === 403 && !said ? `${fix} ${GATEWAY_FIX}` : fix));
  }
  if (status === 405) return new NoSuchRoute("refused", saying(""));
  if (status !== 404) return new HostError("refused", saying(""));
  const fix = "Check the address, and that the token's account has Basic access and may read the repository.";
  if (typeKey) return new HostError("not-found", saying(fix));
  return new NoSuchRoute("not-found", saying(`${fix} If nothing is found, check AZURE_DEVOPS_URL.`));
}

function accessFix(request: string, hasScopes: boolean): string {
  const scope = /\/_apis\/wit\//i.test(request) ? "Work Items (Read)" : "Code (Read & write)";
  const group = /\/_apis\/hooks\//i.test(request) ? "Project Administrators" : "the project's Contributors";
  return hasScopes
    ? `Use a token with the scope ${scope}, of an account in ${group}.`
    : `Add the service principal to ${group}.`;
}

/** Matches only a code or a type. The message also quotes the missing file, which may have such a name. */
const REPOSITORY_GONE = /TF(200016|401019|401029|401175):|\(\w*(RepositoryNotFound|UnresolvableToCommit)\w*\)/;

/** For a thing that may not exist, or a route that the server may not offer. An outage is rethrown. */
export const nullIfUnsupported = nullIf(["not-found", "refused"], REPOSITORY_GONE);
