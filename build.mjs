// Builds the npm package into dist/. The Worker needs none of it: wrangler bundles that from the sources.
import { execFileSync, execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";

// npm runs this without the development dependencies when it packs a fresh clone or installs one globally.
if (!existsSync("node_modules/esbuild")) {
  // There it builds in place of the very folder that it is filling, and would leave a broken command.
  if (process.env.npm_config_global === "true") {
    console.error(
      'npm cannot build this in a global install. Run: npm install --global "./$(npm pack --silent SOURCE)"',
    );
    process.exit(1);
  }
  // The standard output of `npm pack` is the tarball's name, and stays so.
  execSync("npm ci --include=dev --ignore-scripts --dry-run=false", { stdio: ["ignore", 2, 2] });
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
