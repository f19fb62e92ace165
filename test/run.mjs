// Runs one TypeScript entry point on plain Node 20, installing the dependencies first if they are missing or outdated.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const root = join(import.meta.dirname, "..");
const [entry] = process.argv.splice(2, 1);

if (!isInstalled()) {
  console.error("Installing dependencies...");
  execSync("npm ci --include=dev --ignore-scripts", { cwd: root, stdio: ["ignore", 2, 2] });
}

if (entry) {
  const { build } = await import("esbuild");
  const outfile = join(root, ".build", `${entry.replaceAll("/", "-")}.mjs`);
  const options = { bundle: true, platform: "node", format: "esm", packages: "external", loader: { ".md": "text" } };
  await build({ ...options, entryPoints: [join(root, entry)], outfile });
  await import(pathToFileURL(outfile).href);
}

function isInstalled() {
  const read = (...path) => JSON.parse(readFileSync(join(root, ...path, "package.json"), "utf8"));
  const { dependencies, devDependencies } = read();
  return Object.entries({ ...dependencies, ...devDependencies }).every(
    ([name, version]) => existsSync(join(root, "node_modules", name)) && read("node_modules", name).version === version,
  );
}
