import type { Readable, Writable } from "node:stream";
import type { Network, Variables } from "../platform.ts";

export type Screen = Writable & { isTTY?: boolean; columns?: number; rows?: number };

/** All that a command needs of its process, so that it can be run without one. */
export interface Shell {
  cwd: string;
  home: string;
  variables: Variables;
  stdin: Readable & { isTTY?: boolean };
  stdout: Screen;
  stderr: Screen;
  /** Its signal fires on Ctrl-C. */
  network: Required<Network>;
}
