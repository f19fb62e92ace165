import { getResponse } from "msw";
import { expect, onTestFinished } from "vitest";
import type { FakeHost, FakeHostOptions, OpenOptions } from "../sandbox/fake-host.ts";
import { type Files, GitRepository } from "../sandbox/git-repository.ts";
import type { HostUnderTest } from "../sandbox/hosts.ts";

/** `before` on `main`, and `after` committed over it on `feature`. */
export function repositoryWith(before: Files, after: Files = {}) {
  const repository = GitRepository.create(before);
  const base = repository.git("rev-parse", "HEAD");
  return { repository, base, head: repository.commit("feature", after, "Change files\n\nAnd say why.") };
}

export function numbered(count: number, word = "line"): string {
  return Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join("");
}

type Interference = (request: Request, pass: () => Promise<Response>) => Response | Promise<Response> | undefined;

/** A network that ends at the fake and never waits. `interfere` may answer in the fake's place. */
function networkTo(fake: FakeHost) {
  onTestFinished(() => expect(fake.violations).toEqual([]));
  const network = {
    requests: [] as string[],
    interfere: (() => undefined) as Interference,
    sleep: async () => undefined,
    async fetch(url: string, init: RequestInit) {
      const request = new Request(url, init);
      network.requests.push(`${request.method} ${url}`);
      const pass = async () => {
        const response = await getResponse(fake.handlers, request);
        if (!response) fake.violations.push(`a request to another server: ${url}`);
        return response;
      };
      return (await network.interfere(request, pass)) ?? pass();
    },
  };
  return network;
}

/** Opens a merge request from `feature`, and reaches it as the Worker does: by the address in its webhook. */
export function connect(host: HostUnderTest, options: FakeHostOptions, open: Partial<OpenOptions> = {}) {
  const fake = host.create(options);
  const network = networkTo(fake);
  const remote = fake.open({ source: "feature", ...open });
  const eventOf = ({ body }) => host.platform.parseWebhook(JSON.parse(body), fake.variables);
  const { address } = eventOf(remote.opened);
  const connection = host.platform.connect(fake.variables, network);
  const afresh = () => host.platform.connect(fake.variables, network).mergeRequest(address);
  return { fake, network, remote, eventOf, connection, afresh, mergeRequest: connection.mergeRequest(address) };
}
