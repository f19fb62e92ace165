import type { Responder } from "../messages/index.ts";
import { createFakeBedrock } from "./bedrock.ts";
import { createFakeFoundry } from "./foundry.ts";
import { createFakeVertex } from "./vertex.ts";

/** Each cloud, with each way to authenticate. */
export const CLOUDS = {
  "Bedrock with a token": (respond?: Responder) => createFakeBedrock("token", respond),
  "Bedrock with keys": (respond?: Responder) => createFakeBedrock("keys", respond),
  "Bedrock with a session": (respond?: Responder) => createFakeBedrock("session", respond),
  Vertex: createFakeVertex,
  "Foundry with a key": (respond?: Responder) => createFakeFoundry("key", respond),
  "Foundry with Entra": (respond?: Responder) => createFakeFoundry("entra", respond),
};
