import { expect, test } from "vitest";
import { checkOpenSpecForm, isActiveDelta, isOpenSpecFile } from "../../src/review/checks/openspec.ts";

const DELTA = "openspec/changes/refunds/specs/pay/spec.md";
const LIVING = "openspec/specs/pay/spec.md";
const GOOD = `## ADDED Requirements
### Requirement: Refund
#### Scenario: Paid order
## MODIFIED Requirements
### Requirement: Pay
#### Scenario: Card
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
  for (const text of [GOOD, `\uFEFF${GOOD.replaceAll("\n", " \r\n")}`, GOOD.toLowerCase(), examples])
    expect(check(text)).toEqual([]);
});

test.each([
  ["## MODIFIED", "## UPDATED", "4 Not one of the four delta headings"],
  ["## ADDED Requirements", "", "2 Not one of the four delta headings"],
  ["#### Scenario: Paid", "### Scenario: Paid", "2 Requirement has no scenario"],
  ["#### Scenario: Card", "", "5 Requirement has no scenario"],
  ["**Reason:** Unused", "", "8 Removed requirement has no Reason"],
  ["**Migration**", "Later", "8 Removed requirement has no Migration"],
  ["- TO:", "-", "12 Rename lacks FROM: or TO:"],
  ["- FROM:", "-", "13 Rename lacks FROM: or TO:"],
  [GOOD, "Some prose", "1 Delta has no delta heading"],
])("%j as %j", (before, after, expected) => {
  expect(check(GOOD.replace(before, after))).toEqual([expected]);
});

test("a living spec needs scenarios, and no delta headings", () => {
  const text = "## Requirements\n### Requirement: Pay\n#### Scenario: Card\n### Requirement: Refund\n";
  expect(check(text, LIVING)).toEqual(["4 Requirement has no scenario"]);
});

test("a delta with lone CRs is read by its rows, and placed on git's one line", () => {
  const text = "## REMOVED Requirements\r### Requirement: Old\r**Reason:** unused\r";
  expect(checkOpenSpecForm("openspec/changes/a/specs/b/spec.md", text)).toMatchObject([
    { line: 1, title: "Removed requirement has no Migration" },
  ]);
});
