import { Git } from "../../../platforms/git/git.ts";
import { LocalRepository } from "../../../platforms/git/repository.ts";
import { CommitView } from "../../../src/ports/commit-view.ts";
import { repositoryTools } from "../../../src/review/tools/tools.ts";
import { connect } from "../../platforms/harness.ts";
import { HOSTS } from "../../sandbox/hosts.ts";

/** Each way to read a repository: both hosts' adapters over their fakes, and local git. */
export const SOURCES = [
  ...HOSTS.map((host) => ({
    name: host.name as string,
    open(repository) {
      const { network, afresh } = connect(host, { repository });
      return { network, reader: () => afresh().repository };
    },
  })),
  { name: "git", open: ({ path }) => ({ network: null, reader: () => new LocalRepository(new Git(path)) }) },
];

export function toolsOver(repository, { base = "base", head = "head" }, changed = [], options = {}) {
  const workspace = { repository, base: new CommitView(repository, base), head: new CommitView(repository, head) };
  const files = changed.map((file) => (typeof file === "string" ? { path: file, oldPath: file } : file));
  const warnings: string[] = [];
  const tools = repositoryTools(workspace, files, { warn: ({ message }) => warnings.push(message), ...options });
  const run = (name) => async (input) => (await tools.find((tool) => tool.name === name).run(input)).text;
  return { search: run("search"), history: run("file_history"), warnings };
}
