import { describe, expect, test } from "vitest";
import { numbered, repositoryWith } from "../../platforms/harness.ts";
import { SOURCES, toolsOver } from "./harness.ts";

const KEY = `ghp_${"aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4"}`;
const PATH = "src/[id] größe.ts";
const guarded = numbered(200).replace("line 20\n", `if (!order) return; // ${KEY}\n`);
const { repository } = repositoryWith({ [PATH]: numbered(200), ".env": "PIN=sesame\n" });
const guard = repository.commit("feature", { [PATH]: guarded }, `Guard a missing order\n\nRefunds have none. ${KEY}`);
const base = repository.commit("feature", { [PATH]: `one\ntwo\n${guarded}` }, "Add a header");
const head = repository.commit("feature", { [PATH]: null, "new.ts": numbered(200) }, "The future");

describe.each(SOURCES)("on $name", ({ open }) => {
  const history = (input) =>
    toolsOver(open(repository).reader(), { base, head }, [{ path: "new.ts", oldPath: PATH }]).history({
      path: PATH,
      ...input,
    });

  test("a file's commits end at the base, under its new name too", async () => {
    const subjects = (await history({ path: "new.ts" })).match(/(?<=^\w{8} 2026-01-01 ).*/gm);
    expect(subjects).toEqual(["Add a header", "Guard a missing order", "Start the project"]);
  });

  test("a line leads to the commit that wrote it, though it has moved since, and no key is shown", async () => {
    const text = await history({ start_line: 22 });
    expect(text).toMatch(/Refunds have none.*-line 20\n\+if \(!order\) return;/s);
    expect(text).not.toMatch(/ghp_|Add a header|Start the project|older/);
  });

  test("a listed commit's patch is shown, and no later commit's", async () => {
    expect(await history({ commit: guard.slice(0, 8) })).toContain("-line 20");
    for (const commit of [head, "feature"]) expect(await history({ commit })).toContain("not one of the file's latest");
  });

  test("a long patch is cut, and what cannot be shown says why", async () => {
    const long = await history({ start_line: 30, end_line: 200 });
    expect([long.split("\n").length < 100, long.includes("A patch was cut")]).toEqual([true, true]);
    expect(await history({ start_line: 900 })).toContain("has 202 lines");
    expect(await history({ path: ".env" })).toContain("may hold secrets");
    expect(await history({ path: "../a.ts" })).toContain("outside the repository");
    expect(await history({ path: "none.ts" })).toContain("No history");
  });
});

test("a repository without `history` says that there is none", async () => {
  const readFiles = async () => new Map([["a.ts", { kind: "text", text: "a\n" }]]);
  expect(await toolsOver({ readFiles }, {}).history({ path: "a.ts" })).toContain("No history");
});
