// Builds the npm package into dist/. The Worker needs none of it: wrangler bundles that from the sources.
import { execFileSync, execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";

// npm runs this without the development dependencies when it packs a fresh clone or installs one globally.
if (!existsSync("node_modules/esbuild")) {
  // The flags undo what the outer npm hands down. Its standard output may be someone's file name.
  execSync("npm ci --include=dev --ignore-scripts --global=false --dry-run=false", { stdio: ["ignore", 2, 2] });
}
const { build } = await import("esbuild");

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  loader: { ".md": "text" },
});
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"], { stdio: "inherit" });
