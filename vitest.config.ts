import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

const markdownAsText = {
  name: "markdown-as-text",
  transform: (text, id) => (id.endsWith(".md") ? `export default ${JSON.stringify(text)};` : undefined),
};

/**
 * Starting git takes longer the more memory a worker has used, so the folders that do it most go first. The slow ones
 * follow, and the many short files keep every core busy at the end.
 */
const ORDER = ["eval", "platforms/git", "cli", "platforms", "e2e", "release", "demo", "node", "server", ""];

class ByFolder extends BaseSequencer {
  override async sort(files) {
    const rank = ({ moduleId }) => ORDER.findIndex((folder) => moduleId.includes(`/test/${folder}`));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  plugins: [markdownAsText],
  test: {
    globalSetup: "test/setup.ts",
    include: ["test/**/*.test.ts"],
    sequence: { sequencer: ByFolder },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
    // Loading the modules anew for each file takes a quarter of the run, so files share them and undo their stubs.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    unstubGlobals: true,
  },
});
