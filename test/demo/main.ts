import { parseArgs } from "node:util";
import { http, type RequestHandler } from "msw";
import type { Delivery } from "../sandbox/fake-host.ts";
import { HOSTS, type HostUnderTest } from "../sandbox/hosts.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { startWorkerd } from "../sandbox/workerd.ts";
import { changeIn, type DemoChange, sampleChange, UsageError } from "./changes.ts";
import { showDashboard } from "./dashboard.ts";
import { findingThreads, heading, printReplies, printReport, printStanding, printThreads } from "./print.ts";
import { replayer, writtenReplies } from "./replay.ts";

const USAGE = `Usage: npm start [-- [--host gitlab|azure-devops] [--repo PATH --base REF [--head REF]]]
       npm start -- --dashboard [--port PORT]

Runs the Worker in workerd against a sandbox host, and prints what it posts.
Without --repo it reviews a sample merge request. With ANTHROPIC_API_KEY it uses Claude.
--dashboard plays a sample month, with no model call, and serves its dashboard.`;

const text = { type: "string" } as const;

try {
  const { values } = parseArgs({
    options: {
      host: text,
      repo: text,
      base: text,
      head: text,
      dashboard: { type: "boolean" },
      port: text,
      help: { type: "boolean", short: "h" },
    },
  });
  const host = HOSTS.find(({ name }) => name === (values.host ?? "gitlab").toLowerCase());
  if (!host) throw new UsageError(`--host is ${HOSTS.map(({ name }) => name).join(" or ")}.`);
  if (!values.repo && (values.base || values.head)) throw new UsageError("--base and --head need --repo PATH.");
  if (values.dashboard && (values.repo || values.host)) throw new UsageError("--dashboard takes only --port.");
  if (values.port && !values.dashboard) throw new UsageError("--port needs --dashboard.");
  if (values.help) console.log(USAGE);
  else if (values.dashboard) await showDashboard(values.port);
  else await demonstrate(host, values.repo ? changeIn(values.repo, values.base, values.head) : sampleChange());
} catch (error) {
  if (!(error instanceof UsageError) && !error.code?.startsWith?.("ERR_PARSE_ARGS")) throw error;
  console.error(`${error.message}\n\n${USAGE}`);
  process.exitCode = 2;
}

async function demonstrate(host: HostUnderTest, change: DemoChange): Promise<void> {
  const fake = host.create({ repository: change.repository });
  const model = modelFor(change);
  console.log(`Starting the Worker in workerd, with a sandbox ${host.name}.\n${model.remark}`);
  const worker = await startWorkerd({
    variables: {
      ...fake.variables,
      ...model.variables,
      DEBOUNCE_SECONDS: "0",
      REVIEW_CONFIG: "status: {enabled: true}",
    },
    handlers: [...fake.handlers, ...model.handlers],
  });
  const send = async (delivery: Delivery): Promise<void> => {
    const { status } = await worker.deliver(delivery);
    if (status !== 202) throw new Error(`The Worker answered the webhook with ${status}.`);
    await worker.settle();
  };
  try {
    const mergeRequest = fake.open(change.open);
    console.log(`Opened "${change.open.title.replace(/\p{Cc}/gu, "")}" and delivered its webhook.`);
    await send(mergeRequest.opened);
    printThreads(mergeRequest);
    printReport(mergeRequest);
    if (!change.fix) return;
    const threadOn = (file: string) =>
      findingThreads(mergeRequest).find(({ resolved, anchor }) => !resolved && anchor.path.endsWith(file));
    const doubted = threadOn("refund.ts");
    if (doubted) {
      heading("The author objects to the refund finding, in plain words");
      await send(mergeRequest.comment("author", writtenReplies().objection.comment, doubted.id));
      printReplies(mergeRequest.threads().find(({ id }) => id === doubted.id));
    }
    heading("The author pushes a fix for the refund limit");
    change.fix();
    await send(mergeRequest.push());
    printStanding(mergeRequest);
    const open = threadOn("returns.ts");
    if (!open) return;
    heading("A member replies: /review defer");
    await send(mergeRequest.comment("member", "/review defer Slow deliveries start next quarter.", open.id));
    printStanding(mergeRequest);
  } finally {
    await worker.stop();
    change.cleanUp();
    const failures = worker.logs.filter(({ outcome }) => outcome === "failed").map(({ reason }) => reason);
    for (const trouble of [...failures, ...fake.violations]) console.error(`Failed: ${trouble}`);
    if (failures.length + fake.violations.length > 0) process.exitCode = 1;
  }
}

function modelFor(change: DemoChange): {
  handlers: RequestHandler[];
  variables: Record<string, string>;
  remark: string;
} {
  const key = process.env.ANTHROPIC_API_KEY?.trim();
  if (key) {
    const url = process.env.ANTHROPIC_BASE_URL?.trim() || "https://api.anthropic.com";
    return {
      handlers: [
        http.all(
          ({ request }) => new URL(request.url).origin === new URL(url).origin,
          ({ request }) => forward(request),
        ),
      ],
      variables: { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: url },
      remark: `ANTHROPIC_API_KEY is set, so the reviewers are Claude, at ${new URL(url).origin}.`,
    };
  }
  if (!change.fix)
    return { handlers: [], variables: {}, remark: "ANTHROPIC_API_KEY is not set, so only the checks run." };
  const remark =
    "ANTHROPIC_API_KEY is not set, so the sandbox replays model-written replies to the sample. No model is called.";
  return { ...createFakeMessages({ respond: replayer() }), remark };
}

/** Node's `fetch` sets the length and undoes the compression itself, so those headers must not pass. */
async function forward(request: Request): Promise<Response> {
  const without = (headers: Headers) =>
    [...headers].filter(
      ([name]) =>
        !/^(host|content-(length|encoding)|accept-encoding|transfer-encoding|connection|mf-.*|cf-worker)$/.test(name),
    );
  const { url, method, signal } = request;
  const body = await request.arrayBuffer();
  const response = await fetch(url, { method, signal, body, headers: without(request.headers), redirect: "manual" });
  return new Response(response.body, { status: response.status, headers: without(response.headers) });
}
