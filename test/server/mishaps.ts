import { MAX_CRASHES } from "../../src/server/retry.ts";
import type { Scripted } from "../sandbox/messages/index.ts";
import { rightAnswer, seatOf, versionOf } from "./shop.ts";
import { inFlight, type World } from "./world.ts";

const MODEL_MISHAPS: Record<string, Scripted> = {
  "429 for 2 s": { status: 429, headers: { "retry-after": "2" } },
  "429 for 90 s": { status: 429, headers: { "retry-after": "90" } },
  "529": { status: 529 },
  "stalled stream": { fault: "stall" },
  "cut stream": { fault: "cut" },
  "error in the stream": { fault: "overloaded" },
  refusal: { text: "", stopReason: "refusal" },
  "invalid JSON": { text: '{"findings": [' },
  "wrong shape": { json: { findings: 3 } },
};

type Mishap = (world: World, request: Request, pass: () => Promise<Response>) => Promise<Response>;

const throttled = (seconds: number) => async () =>
  new Response("Slow down", { status: 429, headers: { "retry-after": String(seconds) } });
const lost = () => Promise.reject(new TypeError("Network connection lost."));

const HOST_MISHAPS: Record<string, Mishap> = {
  "429 for 1 s": throttled(1),
  "429 for 45 s": throttled(45),
  "503": async () => new Response("Down", { status: 503 }),
  "502 after saving": (_, __, pass) => pass().then(() => new Response("Bad gateway", { status: 502 })),
  "connection lost": lost,
  "connection lost after saving": (_, __, pass) => pass().then(lost),
  "silence after saving": ({ clock }, request, pass) => pass().then(() => inFlight(clock, request, 300_000).then(lost)),
  async "half a reply"(_, __, pass) {
    const reply = await pass();
    return reply.ok && reply.headers.get("content-type")?.includes("json") && reply.body
      ? new Response((await reply.text()).slice(0, -1), reply)
      : reply;
  },
};

export interface Weather {
  /** What went wrong, in order, as `host: 503`. */
  happened: string[];
  /** The reviewers that gave a whole, valid reply, as `security 2`. */
  heard: Set<string>;
}

/** Makes every call take time, and some of them fail. The host's failures run out, as a real outage ends. */
export function bringMishaps(world: World, afterWrite: () => void): Weather {
  const { clock, worker, model } = world;
  const { pick, random } = clock;
  const weather: Weather = { happened: [], heard: new Set() };
  const rates = { host: pick([0, 0.03, 0.15]), model: pick([0, 0.15, 0.6]), crash: pick([0, 0, 0.02]), object: 0.02 };
  const left = { host: 12, model: 30, crash: MAX_CRASHES - 1, object: 2 };
  const strikes = (kind: string, names: string[]): string | undefined => {
    if (random() >= rates[kind] || left[kind]-- <= 0) return undefined;
    const name = pick(names);
    weather.happened.push(`${kind}: ${name}`);
    return name;
  };
  const mayCrash = () => strikes("crash", ["restart"]) && worker.crash();
  model.respond = (request) => {
    const scripted = MODEL_MISHAPS[strikes("model", Object.keys(MODEL_MISHAPS))] ?? rightAnswer(request);
    if (scripted.json?.strengths) weather.heard.add(`${seatOf(request)} ${versionOf(request)}`);
    return scripted;
  };
  worker.interfere = async (request, pass) => {
    const isForModel = world.isForModel(request);
    mayCrash();
    await inFlight(clock, request, random() * (isForModel ? 8000 : 200));
    const mishap = isForModel ? undefined : HOST_MISHAPS[strikes("host", Object.keys(HOST_MISHAPS))];
    try {
      return await (mishap ? mishap(world, request, pass) : pass());
    } finally {
      if (!isForModel && request.method !== "GET") afterWrite();
      mayCrash();
    }
  };
  worker.interfereWithObjects = async (_, pass) => {
    await clock.sleep(random() * 50);
    const mishap = strikes("object", ["reset", "reset after saving"]);
    const value = mishap === "reset" ? undefined : await pass();
    if (mishap) throw new Error("Durable Object reset because its code was updated.");
    mayCrash();
    return value;
  };
  return weather;
}
