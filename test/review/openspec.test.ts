import { expect, test } from "vitest";
import { checkOpenSpecForm, isActiveDelta, isOpenSpecFile } from "../../src/review/checks/openspec.ts";
import { formFindings } from "../../src/review/triage/openspec.ts";
import { scenario } from "./checks/scenario.ts";
import { hear } from "./harness.ts";

const DELTA = "openspec/changes/refunds/specs/pay/spec.md";
const LIVING = "openspec/specs/pay/spec.md";
const GOOD = `## ADDED Requirements
### Requirement: Refund
It SHALL refund.
#### Scenario: Paid order
- WHEN paid
## MODIFIED Requirements
### Requirement: Pay
It SHALL pay.
#### Scenario: Card
- WHEN due
## REMOVED Requirements
### Requirement: Cheques
**Reason:** Unused
**Migration**: Use cards
## RENAMED Requirements
- FROM: \`### Requirement: Bill\`
- TO: \`### Requirement: Invoice\`
`;
const check = (text, path = DELTA) => checkOpenSpecForm(path, text).map(({ line, title }) => `${line} ${title}`);

test.each([
  [DELTA, true, true],
  [`web/${DELTA}`, true, true],
  [LIVING, true, false],
  ["openspec/changes/archive/refunds/specs/pay/spec.md", true, false],
  ["openspec/changes/refunds/proposal.md", false, false],
  ["docs/specs/pay/spec.md", false, false],
])("%s", (path, isSpec, isActive) => {
  expect([isOpenSpecFile(path), isActiveDelta(path)]).toEqual([isSpec, isActive]);
});

test("a good delta passes however it is saved, and examples in it are not read", () => {
  const examples = `${GOOD}\`\`\`\n## NEW Requirements\n\`\`\`\n<!--\n## OLD Requirements\n-->\n## Notes\nText`;
  for (const text of [
    GOOD,
    `\uFEFF${GOOD.replaceAll("\n", " \r\n")}`,
    GOOD.replace("ADDED", "added"),
    GOOD.replace("Scenario: Paid order", "场景：已付款"),
    examples,
  ])
    expect(check(text)).toEqual([]);
});

test.each([
  ["## MODIFIED", "## UPDATED", "6 Not one of the four delta headings"],
  ["## ADDED Requirements", "", "2 Not one of the four delta headings"],
  ["#### Scenario: Paid", "### Scenario: Paid", "2 Requirement has no scenario"],
  ["#### Scenario: Card", "", "7 Requirement has no scenario"],
  ["- WHEN due", "", "7 Requirement has no scenario"],
  ["It SHALL pay.\n#### Scenario: Card\n- WHEN due", "", "7 Requirement has no scenario"],
  ["It SHALL pay.", "", "7 Requirement has no text"],
  ["Requirement: Pay", "Requirement: Refund", "7 Requirement is named twice"],
  ["Requirement: Bill", "Requirement: cheques", "16 Requirement is named twice"],
  ["**Reason:** Unused", "", "12 Removed requirement has no Reason"],
  ["**Migration**", "Later", "12 Removed requirement has no Migration"],
  ["- TO:", "-", "16 Rename lacks FROM: or TO:"],
  ["- FROM:", "-", "17 Rename lacks FROM: or TO:"],
  [GOOD, "Some prose", "1 Delta has no delta heading"],
  [GOOD, "## ADDED Requirements\n### 需求：退款", "1 Delta has no requirement"],
])("%j as %j", (before, after, expected) => {
  expect(check(GOOD.replace(before, after))).toEqual([expected]);
});

const SPEC = "## Purpose\nPaying.\n## Requirements\n### Requirement: Pay\nIt SHALL pay.\n#### 场景：现金\n- WHEN due\n";

test.each([
  ["", "", []],
  ["- WHEN due", "", ["4 Requirement has no scenario"]],
  ["Paying.", "", ["1 Spec has no Purpose"]],
  ["- WHEN due", "- WHEN due\n## ADDED Requirements", ["8 Delta heading in a living spec"]],
  ["## Requirements", "## Rules", ["1 Spec has no requirements", "4 Requirement is outside its section"]],
])("a living spec with %j as %j", (before, after, expected) => {
  expect(check(SPEC.replace(before, after), LIVING)).toEqual(expected);
});

test("a modified requirement keeps the living spec's scenarios", () => {
  expect(checkOpenSpecForm(DELTA, GOOD, SPEC)).toMatchObject([{ title: "Modified requirement drops a scenario" }]);
  expect(checkOpenSpecForm(DELTA, GOOD, SPEC.replace("场景：现金", "Card"))).toEqual([]);
});

test("a delta that OpenSpec would not read is reported, and a note beside the deltas is not", () => {
  const places = ["spec.md", "pay.md"].map((name) => `openspec/changes/refunds/specs/${name}`);
  expect(places.flatMap((path) => check(GOOD, path))).toEqual(Array(2).fill("1 Delta is in the wrong place"));
  expect(check("Notes", places[1])).toEqual([]);
});

test("files past the fortieth are named, and their earlier findings stay open", async () => {
  const paths = Array.from({ length: 41 }, (_, index) => `openspec/changes/a/specs/${index}/spec.md`);
  const { files, settings, head, base } = scenario({}, Object.fromEntries(paths.map((path) => [path, "Prose\n"])));
  const request = { workspace: { head, base, loaded: { settings } } };
  const plan = (some) => ({ files: some.map((file) => ({ file })), selection: { skipped: [] } });
  const earlier = await formFindings(request, plan(files.slice(40)), []);
  const warnings = [];
  const findings = await formFindings(request, plan(files), earlier, ({ message }) => warnings.push(message));
  expect(warnings).toEqual([expect.stringContaining(paths[40])]);
  expect(findings.filter(({ fixed }) => !fixed)).toHaveLength(41);
});

test("an error of form is not called fixed while its file goes unread", async () => {
  const edits = { "src/a.ts": "let a;\n", [DELTA]: "Prose\n" };
  const { findings } = await hear({ general: [] }, { edits });
  const next = await hear({ general: [] }, { edits, settings: { max_files: 1 }, extra: { earlier: { findings } } });
  expect([next.coverage.skipped, next.findings]).toMatchObject([[{ path: DELTA }], [{ path: DELTA, fixed: null }]]);
});

test("a delta with lone CRs is read by its rows, and placed on git's one line", () => {
  const text = "## REMOVED Requirements\r### Requirement: Old\r**Reason:** unused\r";
  expect(checkOpenSpecForm("openspec/changes/a/specs/b/spec.md", text)).toMatchObject([
    { line: 1, title: "Removed requirement has no Migration" },
  ]);
});
