import { loadSettings } from "../../src/config/load.ts";
import { contentOf } from "../../src/domain/content.ts";
import { CommitView } from "../../src/ports/commit-view.ts";

/** A commit that holds these files. `reads` collects the paths of each request. */
export function viewOf(files, { reads = [], partial = false } = {}) {
  const repository = {
    async readFiles(_, paths) {
      reads.push([...paths]);
      return new Map(paths.filter((path) => Object.hasOwn(files, path)).map((path) => [path, contentOf(files[path])]));
    },
    async listFiles(_, folder) {
      if (partial && !folder) return { paths: [], partial };
      return { paths: Object.keys(files).filter((path) => path.startsWith(folder)), partial: false };
    },
  };
  return new CommitView(repository, "c0ffee");
}

export function settingsOf(text, { deployment, central = {} } = {}) {
  const target = viewOf(typeof text === "string" ? { ".mergejury.yml": text } : text);
  return loadSettings({ target, deployment, openCentral: async () => ({ view: viewOf(central) }) });
}
