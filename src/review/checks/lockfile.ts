import type { FileChange } from "../../domain/change.ts";
import { fileName } from "../../domain/paths.ts";
import { type Check, type CheckContext, type Hit, hitAt, listed, MAX_SPOTS } from "./check.ts";
import { untouchedLock } from "./dependencies/locks.ts";
import { dependencyChange, dependencySpot, editedManifests } from "./dependencies/manifests.ts";
import type { Dependency } from "./dependencies/parsers.ts";

interface Drift {
  file: FileChange;
  lock: string;
  name: string;
  level: "block" | "flag";
}

export const lockfile: Check = {
  level: "block",
  async run(context) {
    const drifts = (await Promise.all(editedManifests(context.own).map((file) => driftOf(file, context)))).flat();
    return [
      ...hitOf(drifts, "block", "Dependencies were added or removed"),
      ...hitOf(drifts, "flag", "Version ranges changed"),
    ];
  },
};

async function driftOf(file: FileChange, context: CheckContext): Promise<Drift[]> {
  const lock = await untouchedLock(file.path, context);
  if (!lock) return [];
  const { added, removed, reranged } = await dependencyChange(file, context);
  // go.sum lists checksums, not requirements, so it may already have the checksum of a module that go.mod adds.
  const needsSums = fileName(lock) === "go.sum" && added.length + reranged.length > 0;
  const sums = needsSums ? ((await context.target.texts([lock])).get(lock) ?? "") : "";
  const isUnsummed = ({ name, range }: Dependency): boolean => !sums.includes(`${name} ${range} h1:`);
  const drifts = (dependencies: Dependency[], level: Drift["level"]): Drift[] =>
    dependencies.filter(({ unlocked }) => !unlocked).map(({ name }) => ({ file, lock, name, level }));
  return [
    ...drifts([...added.filter(isUnsummed), ...removed], "block"),
    ...drifts(reranged.filter(isUnsummed), "flag"),
  ];
}

function hitOf(all: Drift[], level: Drift["level"], what: string): Hit[] {
  const drifts = all.filter((drift) => drift.level === level);
  const locks = listed(drifts.map(({ lock }) => lock));
  return hitAt(
    drifts.slice(0, MAX_SPOTS).map(({ file, name }) => dependencySpot(file, name)),
    {
      level,
      message: `${what} (${listed(drifts.map(({ name }) => name))}) and ${locks} did not change`,
      fix: `Run the package manager's install command and commit ${locks}.`,
    },
  );
}
