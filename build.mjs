// Builds the npm package into dist/, or into the folder that is named. Wrangler bundles the Worker on its own.
import { execFileSync, execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";

// npm runs this without the development dependencies when it packs a fresh clone or installs one globally.
if (!existsSync("node_modules/esbuild")) {
  // In a global install, `npm ci` would overwrite the folder that npm is installing, and leave a broken command.
  if (process.env.npm_config_global === "true") {
    console.error(
      'npm cannot build this in a global install. Run: npm install --global "./$(npm pack --silent SOURCE)"',
    );
    process.exit(1);
  }
  // Output goes to standard error, so that `npm pack` prints only the tarball's name.
  execSync("npm ci --include=dev --ignore-scripts --dry-run=false", { stdio: ["ignore", 2, 2] });
}
const { build } = await import("esbuild");

const [otherFolder] = process.argv.slice(2);
const outdir = otherFolder ?? "dist";
if (!otherFolder) rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  loader: { ".md": "text" },
});
execFileSync(
  process.execPath,
  ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json", "--outDir", `${outdir}/types`],
  { stdio: "inherit" },
);
