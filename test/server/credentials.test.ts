import { describe, expect, test } from "vitest";
import { HOSTS } from "../sandbox/hosts.ts";
import { DAY, recorded } from "./recorded.ts";

describe.each(HOSTS)("$name", (host) => {
  test("a refused token and a refused key are failures with their causes, and show until they work", async () => {
    const on = recorded(host);
    const token = `${host.name.toUpperCase().replace("-", "_")}_TOKEN`;
    on.fake.token.state = "expired";
    await on.play(on.open().opened);
    on.fake.token.state = "valid";
    on.worker.interfere = (request) => (on.isForModel(request) ? new Response("{}", { status: 401 }) : undefined);
    await on.play(on.open().opened);
    expect(
      on
        .list("failure")
        .map(({ entry, mergeRequest }) => [mergeRequest.project, entry.cause])
        .sort(),
    ).toEqual([
      ["shop/api", "The host's token was refused"],
      ["shop/api", "The model's key was refused"],
    ]);
    const failing = () => on.tokens().flatMap(({ id, problem }) => (problem ? id : []));
    expect(failing()).toEqual([token, "The model's key"]);

    on.worker.interfere = () => undefined;
    await on.play(on.open().opened);
    await on.maintain();
    expect(failing()).toEqual([]);
    on.fake.token.state = "expired";
    await on.maintain();
    expect(failing()).toEqual([]);
    on.clock.now += DAY;
    await on.maintain();
    expect(failing()).toEqual([token]);
  });

  test("only the webhook's secret has the deployment prove its credentials, five times a minute", async () => {
    const on = recorded(host);
    const { headers, body } = on.open().opened;
    const ask = (given = headers) => on.worker.fetch(`/check/${host.name}`, { method: "POST", headers: given, body });
    expect([(await ask({})).status, on.model.requests]).toEqual([401, []]);
    const answers = [];
    for (let count = 0; count < 6; count++) answers.push(await ask());
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200, 200, 429]);
    expect(await answers[0].json()).toMatchObject({ checks: [{ state: "ok" }, { state: "ok" }] });
    expect([on.model.requests.length, on.tokens().length]).toEqual([5, 2]);
  });
});

test("a model that is down during a check is not shown as a failing key", async () => {
  const on = recorded(HOSTS[0]);
  on.model.respond = () => ({ status: 529 });
  expect(await on.worker.history.selfCheck("gitlab")).toMatchObject([{ state: "ok" }, { state: "failed" }]);
  expect(on.tokens()).toMatchObject([{ id: "GITLAB_TOKEN" }]);
});

test("the token of a host that is no longer configured is no longer shown", async () => {
  const on = recorded(HOSTS[0]);
  const id = "AZURE_DEVOPS_TOKEN";
  on.worker.history.write([{ kind: "token", id, at: on.clock.now, problem: "Revoked.", expiresAt: on.clock.now }]);
  await on.maintain();
  expect(on.tokens()[0]).toMatchObject({ id, problem: null, expiresAt: null });
});
