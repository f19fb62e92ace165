import { describe, expect, it, vi } from "vitest";
import { CommitView } from "../../src/ports/commit-view.ts";

const FILES = {
  "Claude.md": { kind: "text", text: "rules" },
  "src/a.ts": { kind: "text", text: "a" },
  "src2/logo.png": { kind: "binary" },
};

function viewOf({ isLarge = false } = {}) {
  const readFiles = vi.fn(async (_, paths) => new Map(Object.entries(FILES).filter(([path]) => paths.includes(path))));
  const listFiles = vi.fn(async (_, folder) => {
    if (isLarge && !folder) return { paths: [], partial: true };
    return { paths: Object.keys(FILES).filter((path) => !folder || path.startsWith(`${folder}/`)), partial: false };
  });
  return { view: new CommitView({ readFiles, listFiles }, "abc"), readFiles, listFiles };
}

describe("a view of a commit", () => {
  it("reads in one request what is asked together, and nothing twice", async () => {
    const { view, readFiles } = viewOf();
    const [texts] = await Promise.all([view.texts(["src/a.ts", "src2/logo.png"]), view.content("none")]);
    expect([...texts]).toEqual([["src/a.ts", "a"]]);
    expect(await view.content("none")).toBeUndefined();
    expect(readFiles.mock.calls).toEqual([["abc", ["src/a.ts", "src2/logo.png", "none"]]]);
  });

  it("asks again after a read that failed", async () => {
    const { view, readFiles } = viewOf();
    readFiles.mockRejectedValueOnce(new Error("down"));
    await expect(view.content("src/a.ts")).rejects.toThrow("down");
    expect(await view.content("src/a.ts")).toEqual(FILES["src/a.ts"]);
  });

  it.each([
    [false, 1],
    [true, 2],
  ])("lists a folder from the root's listing unless that is partial (%s)", async (isLarge, requests) => {
    const { view, listFiles } = viewOf({ isLarge });
    await view.list("src");
    expect(await view.list("src")).toEqual({ paths: ["src/a.ts"], partial: false });
    expect(listFiles).toHaveBeenCalledTimes(requests);
  });

  it("finds a name in any letter case, and the exact name in a repository too large to list", async () => {
    expect([...(await viewOf().view.find(["CLAUDE.md", "AGENTS.md"]))]).toEqual([["Claude.md", "rules"]]);
    expect([...(await viewOf({ isLarge: true }).view.find(["CLAUDE.md", "src/a.ts"]))]).toEqual([["src/a.ts", "a"]]);
  });
});
