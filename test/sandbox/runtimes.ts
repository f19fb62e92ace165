import { HOSTS } from "./hosts.ts";
import { startServer } from "./node-server.ts";
import type { SandboxWorker, WorkerOptions } from "./worker.ts";
import { startWorkerd } from "./workerd.ts";

export interface RuntimeUnderTest {
  name: string;
  /** `persist` is a folder in which the state outlives the process. `kill` sends SIGKILL. */
  start(options: WorkerOptions & { persist?: string }): Promise<SandboxWorker & { url: string; kill(): Promise<void> }>;
}

/** The two ways to deploy, each as a real process. */
export const RUNTIMES: RuntimeUnderTest[] = [
  { name: "workerd", start: startWorkerd },
  { name: "mergejury serve", start: startServer },
];

export const PAIRINGS = RUNTIMES.flatMap((runtime) =>
  HOSTS.map((host) => ({ name: `${host.name} with ${runtime.name}`, host, runtime })),
);
