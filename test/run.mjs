// Runs one TypeScript entry point on plain Node 20, installing the dependencies first if they are missing.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const root = join(import.meta.dirname, "..");
const [entry] = process.argv.splice(2, 1);

if (!existsSync(join(root, "node_modules", ".package-lock.json"))) {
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
