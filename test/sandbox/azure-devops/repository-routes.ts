import { zipSync } from "fflate";
import { commitOf, filesOf, type TreeItem, tipOf, treeOf } from "../gitlab/git.ts";
import { logOf } from "../gitlab/repository-routes.ts";
import { type Call, download, enumName, found, invalid, list, page, Refusal, type Routes } from "./http.ts";
import { presentRepo } from "./present.ts";
import type { Repo, Server } from "./state.ts";

const DEPTHS = { 0: "none", 1: "oneLevel", 120: "full" };
const ROOT: TreeItem = { mode: "040000", type: "tree", id: "0".repeat(40), path: "" };

export const repositoryRoutes: Routes = {
  "GET repositories"({ server, path, repo }) {
    if (path.repositoryId) return Response.json(presentRepo(server, repo));
    const repos = server.repos.filter(({ project }) => !path.project || project.id === repo.project.id);
    return list(repos.map((each) => presentRepo(server, each)));
  },
  "GET refs"({ server, repo, query }) {
    const branch = (query.get("filter") ?? "").replace(/^heads\/?/, "");
    const tip = branch && branchTip(server, repo, branch);
    // The filter is a prefix, so the list opens with a branch that merely starts with this name.
    const decoy = { name: `refs/heads/${branch}-old`, objectId: "f".repeat(40) };
    return list(tip ? [decoy, { name: `refs/heads/${branch}`, objectId: tip }] : [decoy]);
  },
  "GET commits"(call) {
    const { repo, path, query } = call;
    if (path.commitId) {
      const [{ id, parents, date, message }] = logOf(
        repo.git,
        resolved(commitOf(repo.git, path.commitId), path.commitId),
        1,
      );
      return Response.json({ commitId: id, parents, author: { date }, comment: message.trim() });
    }
    const from = versionOf(call, "searchCriteria.itemVersion");
    const file = query.get("searchCriteria.itemPath")?.replace(/^\//, "");
    const commits = logOf(repo.git, from, Number(query.get("searchCriteria.$top") ?? 100), file);
    return list(
      commits.map(({ id, date, message }) => {
        const [comment, ...rest] = message.trim().split("\n");
        return { commitId: id, author: { date }, comment, ...(rest.length > 0 && { commentTruncated: true }) };
      }),
    );
  },
  "GET blobs"({ repo, path, accept }) {
    const id = objectId(path.sha1);
    const blob = found(repo.git.blobs([id]).get(id), "GitObjectDoesNotExistException", `TF401035: No object ${id}.`);
    return wantsBytes(accept) ? download(blob) : Response.json({ objectId: id, size: blob.length });
  },
  "POST blobs": zipBlobs,
  "GET items": readItems,
};

function branchTip(server: Server, repo: Repo, branch: string): string | undefined {
  return (repo === server.repos[0] && server.pinnedBranches.get(branch)) || tipOf(repo.git, branch);
}

function zipBlobs({ server, repo, body, accept }: Call<string[]>): Response {
  const { zip, maxBlobsPerZip = Infinity } = server.quirks;
  if (zip === "failing") return page(500, "Internal Server Error");
  if (zip === "refused" || !accept.includes("application/zip") || body.length > maxBlobsPerZip)
    throw invalid("blobIds");
  const ids = body.map(objectId);
  const blobs = repo.git.blobs(ids);
  const bad = zip !== "skips-bad-ids" && ids.find((id) => !blobs.has(id));
  if (bad) throw new Refusal(404, "GitObjectDoesNotExistException", `TF401035: No object ${bad}.`);
  const nameOf = (id: string) => (zip === "decorated-names" ? `blobs/${id.toUpperCase()}.bin` : id);
  const archive = zipSync(Object.fromEntries([...blobs].map(([id, blob]) => [nameOf(id), blob])), { level: 1 });
  return download(zip === "broken" ? archive.subarray(0, archive.length / 2) : archive, "application/zip");
}

function readItems(call: Call): Response {
  const { repo, query, accept } = call;
  const commitId = versionOf(call);
  const tree = treeOf(repo.git, commitId);
  const asked = query.get("path") ?? query.get("scopePath") ?? "/";
  const path = asked.replace(/^\/|\/$/g, "");
  const missing = `TF401174: The item '${asked}' could not be found in the repository '${repo.name}'.`;
  const item = found(path === "" ? ROOT : tree.get(path), "GitItemNotFoundException", missing);
  const present = ({ id, type, path }: TreeItem) => {
    return {
      objectId: id,
      gitObjectType: type,
      commitId,
      path: `/${path}`,
      ...(type === "tree" && { isFolder: true }),
    };
  };
  if (query.has("path")) {
    if (!wantsBytes(accept) || item.type === "tree") return Response.json(present(item));
    return download(found(filesOf(repo.git, commitId, [path]).get(path), "GitItemNotFoundException", missing));
  }
  const depth = enumName(DEPTHS, query.get("recursionLevel") ?? 0, "recursionLevel");
  const prefix = path && `${path}/`;
  const below = [...tree.values()].filter(
    (each) => each.path.startsWith(prefix) && (depth === "full" || !each.path.includes("/", prefix.length)),
  );
  return list([item, ...(depth === "none" ? [] : below)].map(present));
}

/** A version is a branch's name unless it is said to be a commit; with none, it is the default branch. */
function versionOf({ server, repo, query }: Call, name = "versionDescriptor"): string {
  const version = query.get(`${name}.version`) ?? "main";
  const type = enumName(["branch", "tag", "commit"], query.get(`${name}.versionType`) ?? 0, "versionType");
  if ((type === "commit") !== /^[\da-f]{40}$/.test(version)) return resolved(undefined, version);
  return resolved(type === "commit" ? commitOf(repo.git, version) : branchTip(server, repo, version), version);
}

function resolved(commit: string | undefined, version: string): string {
  const message = `TF401175: The version descriptor <${version}> could not be resolved to a version in the repository.`;
  return found(commit, "GitUnresolvableToCommitException", message);
}

function objectId(sent = ""): string {
  if (!/^[\da-f]{40}$/i.test(sent)) throw invalid("sha1");
  return sent.toLowerCase();
}

function wantsBytes(accept: string): boolean {
  return accept.includes("application/octet-stream");
}
