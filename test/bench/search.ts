// Search on a large repository, against `git grep`: in a review by the real bundle on each host, and on local git.
import { setTimeout as sleep } from "node:timers/promises";
import { openCheckout } from "../../platforms/git/index.ts";
import { CommitView } from "../../src/ports/commit-view.ts";
import type { Workspace } from "../../src/review/input/workspace.ts";
import { repositoryTools } from "../../src/review/tools/tools.ts";
import { GitRepository } from "../sandbox/git-repository.ts";
import { HOSTS, type HostUnderTest } from "../sandbox/hosts.ts";
import { createFakeMessages, type Responder } from "../sandbox/messages/index.ts";
import { serve } from "../sandbox/serve.ts";
import { startWorkerd } from "../sandbox/workerd.ts";
import { inspect } from "./inspector.ts";
import { type Callers, generateRepository, sampleCallers } from "./search-repository.ts";
import { table } from "./table.ts";

const PAGE = 50;
const MAX_PAGES = 10;

interface Subject {
  repository: GitRepository;
  base: string;
  head: string;
  callers: Callers;
}

type Search = { query: string; offset?: number };

/** A reviewer's three turns: one common word, which builds the index; every name; and their further pages. */
class Searcher {
  readonly seconds: number[] = [];
  readonly #callers: Callers;
  readonly #asked: Search[] = [];
  #results: string[] = [];
  #askedAt = 0;

  constructor(callers: Callers) {
    this.#callers = callers;
  }

  /** The next searches, given all results so far. None when it is done. */
  next(results: string[]): Search[] {
    if (results.length > this.#results.length) this.seconds.push((performance.now() - this.#askedAt) / 1000);
    this.#results = results;
    const searches =
      [[{ query: "return" }], [...this.#callers.keys()].map((query) => ({ query })), this.#furtherPages()][
        this.seconds.length
      ] ?? [];
    this.#asked.push(...searches);
    this.#askedAt = performance.now();
    return searches;
  }

  misses(): string {
    if (this.#results.length <= this.#callers.size) throw new Error("The review ended before its searches did.");
    const shown = new Set(
      this.#asked.flatMap(({ query }, at) => linesIn(this.#results[at]).map((line) => `${query} ${line}`)),
    );
    const expected = [...this.#callers].flatMap(([name, lines]) => lines.map((line) => `${name} ${line}`));
    return `${expected.filter((line) => !shown.has(line)).length} of ${expected.length}`;
  }

  #furtherPages(): Search[] {
    return this.#asked.slice(1).flatMap(({ query }, at) => {
      const more = Number(/There are (\d+) more matches/.exec(this.#results[at + 1])?.[1] ?? 0);
      return Array.from({ length: Math.min(Math.ceil(more / PAGE), MAX_PAGES) }, (_, page) => ({
        query,
        offset: (page + 1) * PAGE,
      }));
    });
  }
}

function linesIn(result: string): string[] {
  let path = "";
  return [...result.matchAll(/^(?: |(.+?):)(\d+): /gm)].map(([, named, line]) => {
    path = named ?? path;
    return `${path}:${line}`;
  });
}

async function onHost(host: HostUnderTest, { repository, base, head, callers }: Subject): Promise<(string | number)[]> {
  const server = await serve();
  const searcher = new Searcher(callers);
  const hostCalls = () => server.requests.filter((request) => request.includes("/host/"));
  const callsAtTurn: number[] = [];
  let searchingTask: string | undefined;
  const respond: Responder = ({ role, task, toolResults }) => {
    if (role === "general" || role === "quick") searchingTask ??= task;
    if (task === searchingTask && callsAtTurn.length < 4) {
      callsAtTurn.push(hostCalls().length);
      const searches = searcher.next(toolResults);
      if (searches.length > 0) return { tools: searches.map((input) => ({ name: "search", input })) };
      callsAtTurn.length = 4;
    }
    return { json: { findings: [], strengths: [] } };
  };
  const fake = host.create({ repository, url: `${server.url}/host` });
  const model = createFakeMessages({ url: `${server.url}/model`, respond });
  server.handlers = [...model.handlers, ...fake.handlers];
  // Packing the archive is the host's work, so it is done before the clock starts.
  if (host.name === "gitlab") repository.ask("archive", "--format=tar.gz", `--prefix=project-${head}/`, head);
  const worker = await startWorkerd({
    variables: { ...fake.variables, ...model.variables, MAX_USD_PER_REVIEW: "100", MAX_USD_PER_DAY: "10000" },
    handlers: [],
    miniflare: { outboundService: { external: { address: new URL(server.url).host, http: {} } }, inspectorPort: 0 },
  });
  try {
    const inspector = await inspect(worker.miniflare);
    const peak = await inspector.peakDuring(async () => {
      await worker.deliver(fake.open({ source: "feature", sourceCommit: head, targetCommit: base }).opened);
      while (!worker.logs.some(({ message }) => message === "job ended")) await sleep(100);
    });
    inspector.close();
    const archives = hostCalls().filter((request) => request.includes("/archive")).length;
    const calls = [callsAtTurn[1] - callsAtTurn[0], callsAtTurn[2] - callsAtTurn[1], hostCalls().length];
    return [
      host.name,
      searcher.misses(),
      ...timesOf(searcher),
      calls.join(" / "),
      archives,
      Math.round(peak / 2 ** 20),
    ];
  } finally {
    await worker.stop();
    await server.stop();
  }
}

async function locally({ repository: { path }, base, head, callers }: Subject): Promise<string[]> {
  const { repository, change } = await (await openCheckout(path)).load({ kind: "range", base, head });
  const workspace = { repository, head: new CommitView(repository, head) } as Workspace;
  const search = repositoryTools(workspace, change.files).find(({ name }) => name === "search");
  const searcher = new Searcher(callers);
  const results: string[] = [];
  for (let searches = searcher.next([]); searches.length > 0; searches = searcher.next([...results])) {
    results.push(...(await Promise.all(searches.map(async (input) => (await search.run(input)).text))));
  }
  return ["local git", searcher.misses(), ...timesOf(searcher), "", "", ""];
}

function timesOf({ seconds }: Searcher): string[] {
  return seconds.slice(0, 2).map((value) => value.toFixed(1));
}

/** Measures the last commit of the clone at `clone`, or else of a generated repository of 20,000 files and 200 MB. */
export async function searchTable(hosts: HostUnderTest[] = HOSTS, clone?: string): Promise<string> {
  const repository = clone ? new GitRepository(clone) : generateRepository();
  try {
    const [head, base] = repository.git("rev-parse", "HEAD", "HEAD^").split("\n");
    const subject = { repository, base, head, callers: sampleCallers(repository, head) };
    const rows: (string | number)[][] = [await locally(subject)];
    for (const host of hosts) rows.push(await onHost(host, subject));
    const names = `${subject.callers.size} names`;
    const calls = `Host calls: first search / ${names} / whole review`;
    return table(
      ["Source", "Lines missed", "First search, s", `${names} at once, s`, calls, "Archives", "Peak MB"],
      rows,
    );
  } finally {
    if (!clone) repository.remove();
  }
}
