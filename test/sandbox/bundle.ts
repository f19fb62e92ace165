import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";

const SOURCES = ["src", "platforms", "prompts", "wrangler.toml", "package.json", "package-lock.json"];

/** Keeps wrangler from reporting anything or downloading anything. */
const OFFLINE = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
};

/** The folder of the bundle that `wrangler deploy` would upload. */
export function workerBundle(): string {
  return built("worker", (folder) => {
    const wrangler = join("node_modules", "wrangler", "bin", "wrangler.js");
    execFileSync(process.execPath, [wrangler, "deploy", "--dry-run", "--outdir", folder], {
      env: { ...process.env, ...OFFLINE, WRANGLER_LOG_PATH: join(folder, "wrangler.log") },
      stdio: "pipe",
    });
  });
}

/** The file of the `mergejury` command. */
export function commandBundle(): string {
  const options = { bundle: true, splitting: true, platform: "node", format: "esm", packages: "external" } as const;
  const build = (outdir: string) =>
    buildSync({ ...options, loader: { ".md": "text" }, entryPoints: ["src/cli/main.ts"], outdir });
  return join(built("command", build), "main.js");
}

/** Builds again only when a source has changed. */
function built(name: string, build: (folder: string) => unknown): string {
  const root = process.cwd();
  const folder = join(root, ".build", `${name}-${fingerprint(root)}`);
  if (existsSync(folder)) return folder;
  mkdirSync(join(root, ".build"), { recursive: true });
  const scratch = mkdtempSync(join(root, ".build", "building-"));
  build(scratch);
  try {
    renameSync(scratch, folder);
  } catch (error) {
    // Another test file may have built the same bundle meanwhile.
    rmSync(scratch, { recursive: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

function fingerprint(root: string): string {
  const hash = createHash("sha256");
  const add = (path: string): void => {
    if (statSync(path).isFile()) hash.update(path).update(readFileSync(path));
    else for (const name of readdirSync(path).sort()) add(join(path, name));
  };
  for (const source of SOURCES) add(join(root, source));
  return hash.digest("hex").slice(0, 12);
}
