import { expect, test } from "vitest";
import { settingsSchema } from "../../src/config/settings.ts";
import { isDependencyBot, reasonNotToReview, triggersSince } from "../../src/merge-request/reviews/triggers.ts";
import type { Description } from "../../src/ports/platform.ts";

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

test.each([
  [{}, {}, undefined],
  [{ branches: ["release/*"] }, {}, "not-applicable"],
  [{ branches: ["MAIN", "release/*"] }, {}, undefined],
  [{ labels: ["review"] }, {}, "not-applicable"],
  [{ labels: ["b*", "!wip"] }, {}, undefined],
  [{ authors: ["!auth*"] }, {}, "not-applicable"],
  [{ triggers: ["opened"] }, {}, "error"],
  [{}, { paused: true }, "error"],
  [{}, { authorMayCommand: false }, "error"],
])("with auto: %j and %j, a push's status in place of a review is %s", (auto, circumstances, state) => {
  const description = { author: { name: "author" }, labels: ["bug"], targetBranch: "main" } as Description;
  const usual = { description, triggers: ["pushed" as const], paused: false, authorMayCommand: true };
  expect(reasonNotToReview(settingsSchema.parse({ auto }), { ...usual, ...circumstances })?.state).toBe(state);
});
