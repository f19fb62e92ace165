// The JSON files and program.txt in this folder were written by release eb3315c. Never write them anew: they stand for
// what its users have. Its Worker ran in the sandbox, and its writes to the fake host were recorded as `steps`.
import { readFileSync } from "node:fs";
import { expect } from "vitest";
import type { FakeHost, FakeMergeRequest, Role } from "../sandbox/fake-host.ts";
import type { Files, GitRepository } from "../sandbox/git-repository.ts";
import { answerWith } from "../sandbox/worker.ts";

/** A write by the release, or what a person did. Only the last version of the report has its text. */
type Step =
  { request: string; accept?: string; body?: unknown } | { comment: [Role, string, string?] } | { push: Files };

/** To keep the files small, a long run of `~` is saved as its length. */
export function readSaved(name: string) {
  const text = readFileSync(new URL(name, import.meta.url), "utf8");
  return JSON.parse(text.replace(/<(\d+) tildes>/g, (_, length) => "~".repeat(Number(length))));
}

/** Brings a new merge request to the state that the release left. The fakes give out the same ids on every run. */
export async function replay(
  steps: Step[],
  on: { fake: FakeHost; mergeRequest: FakeMergeRequest; repository?: GitRepository },
): Promise<void> {
  const { GITLAB_TOKEN, AZURE_DEVOPS_TOKEN } = on.fake.variables;
  const authorization = GITLAB_TOKEN ? `Bearer ${GITLAB_TOKEN}` : `Basic ${btoa(`:${AZURE_DEVOPS_TOKEN}`)}`;
  for (const step of steps) {
    if ("comment" in step) {
      on.mergeRequest.comment(...step.comment);
    } else if ("push" in step) {
      on.repository.commit("feature", step.push);
      on.mergeRequest.push();
    } else {
      const [method, url] = step.request.split(" ");
      const headers = { authorization, accept: step.accept ?? "*/*", "content-type": "application/json" };
      const request = new Request(url, { method, headers, body: JSON.stringify(step.body) });
      expect((await answerWith(on.fake.handlers, request)).status, step.request).toBeLessThan(300);
    }
  }
  on.fake.echoes.length = 0;
}
