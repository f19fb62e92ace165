import { afterAll, describe, expect, it } from "vitest";
import { GitRepository } from "../sandbox/git-repository.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { startInProcess } from "../sandbox/in-process.ts";
import { BASE, HEAD, mergejury } from "./harness.ts";

const [OURS, ANOTHER] = ["https://bot.test", "https://another.test"];
const repository = GitRepository.create(BASE);
repository.commit("feature", HEAD);
afterAll(() => repository.remove());

describe.each(HOSTS)("setup on $name", (host) => {
  const SECRET = `${host.name.toUpperCase().replace("-", "_")}_WEBHOOK_SECRET`;

  function open() {
    const fake = host.create({ repository });
    const setup = (flags: string, variables = {}) =>
      mergejury(`setup ${fake.projectUrl} ${flags}`, { ...fake, variables: { ...fake.variables, ...variables } });
    return { fake, setup };
  }

  it("removes only this deployment's webhooks, needs no secret for it, and is safe to repeat", async () => {
    const { fake, setup } = open();
    const origins = () => [...new Set(fake.webhooks().map(({ url }) => new URL(url).origin))];
    for (const address of [OURS, ANOTHER]) await setup(`--worker ${address}`);
    const remove = (more = "") => setup(`--worker ${OURS} --remove${more}`, { [SECRET]: "" });
    expect((await remove(" --dry-run")).stdout).toMatch(/^to be removed .*Nothing was changed/s);
    fake.token.state = "low-role";
    const refused = await remove();
    expect(refused.stdout + refused.stderr).toMatch(/Maintainer|a token that may manage webhooks/);
    expect(origins()).toEqual([OURS, ANOTHER]);
    fake.token.state = "valid";
    expect(await remove()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^removed /) });
    expect(origins()).toEqual([ANOTHER]);
    expect(await remove()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Nothing was removed/) });
  });

  it("replaces the webhook secret with no delivery refused on the way", async () => {
    const { fake, setup } = open();
    const { opened } = fake.open({ source: "feature" });
    const next = { [SECRET]: "the-next-webhook-secret" };
    const both = { ...next, [`${SECRET}_PREVIOUS`]: fake.variables[SECRET] };
    const answer = async (variables) =>
      (await startInProcess({ variables: { ...fake.variables, ...variables }, handlers: [] }).deliver(opened)).status;
    await setup(`--worker ${OURS}`);
    expect([await answer(both), await answer(next)]).toEqual([202, 401]);
    expect((await setup(`--worker ${OURS}`, both)).stdout).toMatch(/^updated /);
    expect(new Set(fake.webhooks().map(({ secret }) => secret))).toEqual(new Set([next[SECRET]]));
  });
});

it("sets up and clears every project of an Azure DevOps organization", async () => {
  const fake = HOSTS[1].create({ repository, otherRepositories: { "billing/ledger": repository } });
  const setup = (more = "") => mergejury(`setup ${fake.variables.AZURE_DEVOPS_URL} --worker ${OURS}${more}`, fake);
  expect(await setup()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^(created billing: .*\n){3}(created shop: .*\n){3}/),
  });
  expect(fake.webhooks()).toHaveLength(6);
  expect([(await setup(" --remove")).code, fake.webhooks()]).toEqual([0, []]);
});
