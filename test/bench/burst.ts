// A Monday morning: many merge requests in several projects at once, with a slow model that uses tools.
import { setTimeout as sleep } from "node:timers/promises";
import { getResponse, http } from "msw";
import type { Delivery, FakeMergeRequest } from "../sandbox/fake-host.ts";
import { GitRepository } from "../sandbox/git-repository.ts";
import { createFakeGitLab } from "../sandbox/gitlab/index.ts";
import type { HostUnderTest } from "../sandbox/hosts.ts";
import { createFakeMessages, type ModelRequest, type Scripted } from "../sandbox/messages/index.ts";
import { startWorkerd } from "../sandbox/workerd.ts";
import { rush, slowDown } from "../server/rush.ts";
import { PATH, reviewWith } from "../server/shop.ts";
import { createWorld, SMALL_PANEL, shownOn } from "../server/world.ts";
import { inspect } from "./inspector.ts";
import { table } from "./table.ts";

const PROJECTS = 10;
const TOKENS_PER_MINUTE = 450_000;
const CHANGED_LINES = 200;
/** The id that each fake GitLab gives its project. */
const FAKE_ID = 42;

/**
 * Times come from the Worker's own code on a simulated clock, at the default caps. Memory comes from a second run of
 * the same burst, with the real bundle in workerd and a quicker model.
 */
export async function burst(count = 200): Promise<string> {
  const repository = GitRepository.create({ "README.md": "# Shop\n" });
  const line = (_: unknown, index: number) => `export const price${index} = (count) => count * ${index};\n`;
  repository.commit("feature", { [PATH]: Array.from({ length: CHANGED_LINES }, line).join("") });
  try {
    const rows = [...(await timeBurst(repository, count)), ...(await weighBurst(repository, count))];
    return table([`${count} merge requests in ${PROJECTS} projects`, "Measured"], rows);
  } finally {
    repository.remove();
  }
}

/** Each reviewer reads a file, then answers. */
function respond({ turn }: ModelRequest): Scripted {
  return turn === 0 ? { tools: [{ name: "read_file", input: { path: PATH } }] } : reviewWith([]);
}

async function timeBurst(repository: GitRepository, count: number): Promise<string[][]> {
  const play = async (mergeRequests: number) => {
    const world = createWorld({ create: () => manyProjects(repository) } as HostUnderTest, { repository });
    slowDown(world);
    Object.assign(world.model, { respond, inputTokensPerMinute: TOKENS_PER_MINUTE });
    return { ...world, ...(await rush(world, openAll(world.fake, mergeRequests))) };
  };
  const alone = await play(1);
  const { model, complete, drainMs, longestSilenceMs, mostAtOnce, postponements, charged } = await play(count);
  const tokens = model.requests.reduce(
    (sum, { usage }) => sum + usage.input_tokens + usage.cache_creation_input_tokens,
    0,
  );
  // The API's bucket starts full. The day's cap would let `atOnce` reviews hold their first lease together.
  const forRateMs = (tokens / TOKENS_PER_MINUTE - 1) * 60_000;
  const atOnce = Math.floor(100 / (2 + CHANGED_LINES * 0.0005));
  const forCapsMs = Math.ceil(count / atOnce) * alone.drainMs;
  const idealMs = Math.max(forRateMs, forCapsMs);
  const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(1)} s`;
  return [
    ["Complete reviews", `${complete}, for ${charged().toFixed(2)} USD`],
    ["One review alone (simulated clock)", seconds(alone.drainMs)],
    ["Drain time (simulated clock)", `${seconds(drainMs)}, ${(drainMs / idealMs).toFixed(2)} times the ideal`],
    ["Ideal for the rate limit; for the caps", `${seconds(forRateMs)}; ${seconds(forCapsMs)}`],
    ["Longest wait for a sign of life (simulated clock)", seconds(longestSilenceMs)],
    ["Most leases at once; postponements; 429s", `${mostAtOnce}; ${postponements}; ${model.throttled}`],
  ];
}

async function weighBurst(repository: GitRepository, count: number): Promise<string[][]> {
  const fake = manyProjects(repository);
  const model = createFakeMessages({ respond, latency: { firstTokenMs: 200, totalMs: 2000 } });
  const worker = await startWorkerd({
    variables: { ...fake.variables, ...model.variables, REVIEW_CONFIG: SMALL_PANEL },
    handlers: [...fake.handlers, ...model.handlers],
    miniflare: { inspectorPort: 0 },
  });
  try {
    const inspector = await inspect(worker.miniflare);
    const mergeRequests = openAll(fake, count);
    const peak = await inspector.peakDuring(async () => {
      await Promise.all(mergeRequests.map(({ opened }) => worker.deliver(opened)));
      while (worker.logs.filter(({ message }) => message === "job ended").length < count) await sleep(250);
    });
    inspector.close();
    const complete = mergeRequests.filter((one) => shownOn(one).report.includes("Complete: true")).length;
    return [
      ["Peak memory in workerd, with uncollected garbage", `${Math.round(peak / 2 ** 20)} MB (${complete} complete)`],
    ];
  } finally {
    await worker.stop();
  }
}

function openAll(fake: Pick<ReturnType<typeof manyProjects>, "open">, count: number): FakeMergeRequest[] {
  return Array.from({ length: count }, (_, index) => fake.open({ source: "feature", title: `Prices ${index}` }));
}

/** One GitLab with several projects. A fake has merge requests in one project only, so this renumbers several fakes. */
function manyProjects(repository: GitRepository) {
  const fakes = Array.from({ length: PROJECTS }, (_, index) =>
    createFakeGitLab({ repository, project: `shop/app${index}` }),
  );
  const renumber = (text: string, index: number) =>
    text.replace(new RegExp(`(project_id":|"project":\\{"id":)${FAKE_ID}\\b`, "g"), `$1${FAKE_ID + index}`);
  const route = async ({ request }: { request: Request }) => {
    const body = request.body && (await request.text());
    const id = /\/projects\/(\d+)/.exec(request.url)?.[1];
    const index = id ? Number(id) - FAKE_ID : Number(/shop(?:\/|%2F)app(\d+)/.exec(request.url + body)?.[1] ?? 0);
    const url = request.url.replace(/\/projects\/\d+/, `/projects/${FAKE_ID}`);
    const { method, headers } = request;
    const reply = await getResponse(fakes[index].handlers, new Request(url, { method, headers, body }));
    const isJson = reply.body && reply.headers.get("content-type")?.includes("json");
    return isJson ? new Response(renumber(await reply.text(), index), reply) : reply;
  };
  let opened = 0;
  return {
    ...fakes[0],
    handlers: [http.all(`${fakes[0].variables.GITLAB_URL}/*`, route)],
    open(options): FakeMergeRequest {
      const index = opened++ % PROJECTS;
      const mergeRequest = fakes[index].open(options);
      const delivery: Delivery = { ...mergeRequest.opened, body: renumber(mergeRequest.opened.body, index) };
      return { ...mergeRequest, opened: delivery };
    },
  };
}
