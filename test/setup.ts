import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives the run one temporary folder and removes it at the end, so that test files can share repositories. */
export default function setUp() {
  const folder = mkdtempSync(join(tmpdir(), "mergejury-"));
  Object.assign(process.env, { TMPDIR: folder, TEMP: folder });
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
