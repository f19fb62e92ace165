import { expect, onTestFinished, test } from "vitest";
import { stage } from "../e2e/stage.ts";
import { GitRepository } from "../sandbox/git-repository.ts";
import { HOSTS } from "../sandbox/hosts.ts";

test.each(HOSTS)("$name holds a repository to its own central repository's rules and locks", async (host) => {
  const central = (name) => {
    const repository = GitRepository.create({
      ".mergejury.yml": "locked: [checks.secrets]",
      ".mergejury/rules/pay.md": `---\nblocking: true\n---\n- PAY-1: Amounts on ${name} are integers.`,
    });
    onTestFinished(() => repository.remove());
    return repository;
  };
  const on = await stage(host, {
    base: {
      ".mergejury.yml": "auto: false\nchecks: {secrets: off}\nrule_files: ['!.mergejury/']",
      ".gitlab/duo/mr-review-instructions.yaml": "instructions:\n  - instructions: 'OWN-1: Name the unit.'",
      "src/.mergejury.yml": "threshold: 1",
      "src/a.js": "export const a = 1;\n",
    },
    head: { "src/a.js": "export const a = 1.5;\n" },
    server: { otherRepositories: { "shop/one": central("gitlab"), "shop/two": central("azure-devops") } },
    variables: { REVIEW_CONFIG: "central_repository: {gitlab: shop/one, azure-devops: shop/two}" },
  });
  await on.send(on.mergeRequest.opened);
  const asked = on.model.requests.map(({ text }) => text).join("\n");
  expect(asked).toContain(`[PAY-1] Amounts on ${host.name} are integers.`);
  expect(asked).toContain("[OWN-1] Name the unit.");
  expect(on.report()).toMatch(/`PAY-1` in \[.*pay\.md.*\]\(http\S+\/(one|two)\S+pay\.md/);
  for (const shown of ["`checks.secrets` is ignored", "`auto.triggers` is ignored", "src/.mergejury.yml"]) {
    expect(on.report()).toContain(shown);
  }
});
