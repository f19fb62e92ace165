import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { diagnoseWorker } from "../../src/cli/admin/worker.ts";
import { readDeployment } from "../../src/config/deployment.ts";
import { probeModel } from "../../src/model/probe.ts";
import { fetchFor } from "../../src/node/network.ts";
import { review } from "../../src/node/review.ts";
import { checkout, mergejury, TAX } from "../cli/harness.ts";
import { question } from "../model/harness.ts";
import { commandBundle } from "../sandbox/bundle.ts";
import { HOSTS } from "../sandbox/hosts.ts";
import { startProxy } from "../sandbox/proxy.ts";
import { serve } from "../sandbox/serve.ts";

// Every test of `mergejury serve` goes through this proxy too.
async function openProxy(handlers = []) {
  const proxy = await startProxy(handlers);
  onTestFinished(proxy.stop);
  return proxy;
}

test("the command posts a review through a proxy with a password, to a host with a private authority", async () => {
  const { repository, model } = checkout([TAX]);
  const fake = HOSTS[1].create({ repository });
  const mergeRequest = fake.open({ source: "feature" });
  const proxy = await openProxy([...fake.handlers, ...model.handlers]);
  proxy.credentials = "ci:p@ss";
  const env = {
    ...fake.variables,
    ...model.variables,
    HOME: repository.path,
    https_proxy: proxy.url.replace("//", "//ci:p%40ss@"),
    NODE_EXTRA_CA_CERTS: proxy.variables.NODE_EXTRA_CA_CERTS,
  };
  const words = [commandBundle(), "review", mergeRequest.url, "--post"];
  const ended = await promisify(execFile)(process.execPath, words, { env }).catch((failure) => failure);
  expect(ended).toMatchObject({ code: 1, stdout: expect.stringContaining("Merge gate: BLOCK") });
  expect(mergeRequest.threads().find(({ anchor }) => anchor).comments[0].body).toContain(TAX.title);
});

test("review() takes the proxy and the authority from its own variables", async () => {
  const { repository, model } = checkout([TAX]);
  const proxy = await openProxy(model.handlers);
  const result = await review({ cwd: repository.path, variables: { ...model.variables, ...proxy.variables } });
  expect(result).toMatchObject({ gate: "BLOCK", complete: true });
  expect(proxy.requests).toHaveLength(model.requests.length);
});

test("plain HTTP goes to HTTP_PROXY, which needs no scheme, unless NO_PROXY names the host", async () => {
  const [proxy, direct] = [await openProxy(), await serve()];
  onTestFinished(direct.stop);
  const HTTP_PROXY = new URL(proxy.url).host;
  await (await fetchFor({ HTTP_PROXY, NO_PROXY: ".example.test" }, fetch))(`${direct.url}/one`, {});
  await (await fetchFor({ HTTP_PROXY, NO_PROXY: ".example.test, 127.0.0.1" }, fetch))(`${direct.url}/two`, {});
  expect([proxy.requests, direct.requests]).toEqual([[`GET ${direct.url}/one`], [`GET ${direct.url}/two`]]);
});

test("an unknown authority and a proxy that refuses are named", async () => {
  const proxy = await openProxy();
  const get = async () => (await fetchFor({ HTTPS_PROXY: proxy.url }, fetch))("https://gitlab.test/", {});
  await expect(get()).rejects.toThrow(/certificate.*set NODE_EXTRA_CA_CERTS/);
  proxy.credentials = "ci:secret";
  await expect(get()).rejects.toThrow(/407.*check HTTPS_PROXY/);
  expect(proxy.requests).toEqual([]);
});

test("the authority's fix is named for the model and the deployment too", async () => {
  const { model } = checkout([]);
  const fetch = await fetchFor({ HTTPS_PROXY: (await openProxy(model.handlers)).url }, globalThis.fetch);
  const network = { fetch, sleep: async () => {}, signal: new AbortController().signal };
  const { endpoint } = readDeployment(model.variables, []);
  const found = [
    await probeModel(endpoint, question(), network),
    ...(await diagnoseWorker("https://gitlab.test", null, { shell: { network } })),
  ];
  expect(found).toMatchObject(Array(2).fill({ detail: expect.stringContaining("set NODE_EXTRA_CA_CERTS") }));
});

test("without a proxy, a connection that is refused is named", async () => {
  const stopped = await serve();
  await stopped.stop();
  await expect((await fetchFor({}, fetch))(stopped.url, {})).rejects.toThrow("ECONNREFUSED");
});

test.each([
  [{ HTTPS_PROXY: "ftp://ci:hunter2@proxy.test" }, /HTTPS_PROXY is not a proxy's address/],
  [{ HTTP_PROXY: "http://ci:hunter2%@proxy.test" }, /HTTP_PROXY .*percent-encoded/],
  [{ NODE_EXTRA_CA_CERTS: "missing.pem" }, /NODE_EXTRA_CA_CERTS .*ENOENT/],
  [{ NODE_EXTRA_CA_CERTS: "LICENSE" }, /holds no certificate.*PEM/],
])("%j is refused before any request", async (variables, message) => {
  const { code, stderr, requests } = await mergejury("doctor", { variables });
  expect([code, stderr, requests]).toEqual([2, expect.stringMatching(message), []]);
  expect(stderr).not.toContain("hunter2");
});
