import { expect, test } from "vitest";
import { isDependencyBot, triggersSince } from "../../src/conversation/triggers.ts";
import type { Description } from "../../src/platform.ts";

test.each([
  ["renovate-bot", "update", true],
  ["dependabot[bot]", "update", true],
  ["Renovate@example.com", "update", true],
  ["project_42_bot_0a1b", "renovate/zod-4.x", true],
  ["Shop Build Service (acme)", "dependabot/npm/zod", true],
  ["project_42_bot_0a1b", "feature", false],
  ["author", "renovate/zod-4.x", false],
  ["renovated", "update", false],
])("%s on %s is a dependency bot: %s", (name, sourceBranch, isSo) => {
  expect(isDependencyBot({ author: { id: "1", name }, sourceBranch } as Description)).toBe(isSo);
});

const NOW = { head: "b", target: "main", draft: false, open: true };

test.each([
  [{}, []],
  [{ head: "a", draft: true }, ["ready", "pushed"]],
  [{ target: "release" }, ["retargeted"]],
  [{ open: false }, ["reopened"]],
])("an event that does not say what changed, when it was %j before, means %j", (before, triggers) => {
  expect(triggersSince({ ...NOW, ...before }, NOW)).toEqual(triggers);
});
