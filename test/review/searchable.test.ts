import { expect, test } from "vitest";
import { CommitView } from "../../src/ports/commit-view.ts";
import { searchableText } from "../../src/review/tools/searchable.ts";

const many = (folder, count) => Array.from({ length: count }, (_, index) => `${folder}/file${index}.go`);

/** A repository whose snapshots hold `fits` files, in the order of their paths. */
function search(paths, fits, isListed = true) {
  const repository = {
    listFiles: async () => ({ paths: isListed ? paths : [], partial: !isListed }),
    readFiles: async (_, wanted) => new Map(wanted.map((path) => [path, { kind: "text", text: path }])),
    async snapshot(_, wanted) {
      const kept = paths.filter(wanted);
      return { files: new Map(kept.slice(0, fits).map((path) => [path, path])), partial: kept.length > fits };
    },
  };
  const changed = [{ path: "zone/api/handler.go", status: "modified", hunks: [] }];
  return searchableText({ repository, head: new CommitView(repository, "head") }, changed, () => true);
}

test.each([
  ["too many bytes", 100, 50, true],
  ["too many files", 3000, 3000, true],
  ["no whole listing", 100, 50, false],
])("a repository with %s is searched around the change", async (_, count, fits, isListed) => {
  const near = ["zone/api/caller.go", "zone/api/handler.go", "zone/main.go"];
  const { files, partial } = await search([...many("assets", count), ...near], fits, isListed);
  expect([...files.keys()]).toEqual(expect.arrayContaining(near));
  expect(partial).toBe(true);
});

test("a repository that fits is searched whole", async () => {
  const { files, partial } = await search([...many("assets", 100), "zone/api/handler.go"], 200);
  expect([files.size, partial]).toEqual([101, false]);
});
