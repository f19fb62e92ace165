import type { GitRepository } from "../git-repository.ts";
import { commitOf, filesOf, tipOf, treeOf } from "./git.ts";
import { type Call, found, json, offers, PROJECT, paged, Refusal, type Routes } from "./http.ts";
import { type Project, type Server, webUrl } from "./state.ts";

export function resolveRef(server: Server, project: Project, ref: string): string | undefined {
  const known = project === server.projects[0] && (server.aliases.get(ref) ?? server.pinnedBranches.get(ref));
  return known || commitOf(project.repository, ref);
}

export function presentProject(server: Server, project: Project) {
  const { id, path, repository } = project;
  const default_branch = tipOf(repository, "main") ? "main" : repository.git("symbolic-ref", "--short", "HEAD");
  return {
    id,
    path_with_namespace: path,
    default_branch,
    web_url: webUrl(server, project),
    merge_pipelines_enabled: server.quirks.mergedResults,
  };
}

/** The latest commits from `commit` back, of one file if it is given. */
export function logOf(repository: GitRepository, commit: string, count: number, file?: string) {
  const paths = file ? [`:(literal)${file}`] : [];
  const log = repository.ask("log", "-z", `-${count}`, "--format=%H%n%P%n%aI%n%B", commit, "--", ...paths);
  return log
    .toString()
    .split("\0")
    .filter(Boolean)
    .map((row) => {
      const [id, parents, date, ...message] = row.split("\n");
      return { id, parents: parents.split(" ").filter(Boolean), date, message: message.join("\n") };
    });
}

function commitIn({ server, project }: Call, ref: unknown): string {
  return found(resolveRef(server, project, String(ref ?? "HEAD")), "Commit");
}

export const repositoryRoutes: Routes = {
  [`GET ${PROJECT}`]: ({ server, project }) => json(presentProject(server, project)),

  [`GET ${PROJECT}/repository/branches/:branch`]({ server, project, path }) {
    offers(server, "branches");
    return json({ name: path.branch, commit: { id: found(resolveRef(server, project, path.branch), "Branch") } });
  },

  [`GET ${PROJECT}/repository/files/:file/raw`](call) {
    const files = filesOf(call.project.repository, commitIn(call, call.params.ref), [call.path.file]);
    return new Response(found(files.get(call.path.file), "File"), { headers: { "content-type": "text/plain" } });
  },

  [`GET ${PROJECT}/repository/tree`](call) {
    offers(call.server, "tree");
    const { ref, path: folder, recursive } = call.params;
    const tree = treeOf(call.project.repository, commitIn(call, ref));
    if (folder && tree.get(String(folder))?.type !== "tree") throw new Refusal(404, "404 Tree Not Found");
    const prefix = folder ? `${folder}/` : "";
    const items = [...tree.values()].filter(
      ({ path }) => path.startsWith(prefix) && (recursive === "true" || !path.includes("/", prefix.length)),
    );
    return paged(call, items, (item) => ({ ...item, name: item.path.split("/").at(-1) }));
  },

  [`GET ${PROJECT}/repository/commits`](call) {
    const { ref_name, path } = call.params;
    const commits = logOf(call.project.repository, commitIn(call, ref_name), 1000, path && String(path));
    return paged(call, commits, ({ id, parents, date, message }) => ({
      id,
      parent_ids: parents,
      authored_date: date,
      message,
    }));
  },

  [`GET ${PROJECT}/repository/archive.tar.gz`](call) {
    offers(call.server, "archive");
    if (call.headers.get("sec-fetch-mode")?.endsWith("cors")) throw new Refusal(406, "406 Not Acceptable");
    const commit = commitIn(call, call.params.sha);
    const archive = call.project.repository.ask("archive", "--format=tar.gz", `--prefix=project-${commit}/`, commit);
    return new Response(archive, { headers: { "content-type": "application/octet-stream" } });
  },
};
