import { type Check, hitAt, listed } from "./check.ts";
import {
  dependencySpot,
  difference,
  editedManifests,
  type ManifestChange,
  manifestChange,
} from "./dependencies/manifests.ts";
import type { Dependency } from "./dependencies/parsers.ts";
import { undeclaredImports } from "./undeclared-imports.ts";

const FIXTURE = /(^|\/)(_*fixtures_*|testdata)\//i;

export const newDependency: Check = {
  level: "flag",
  async run(context) {
    const own = context.own.filter((file) => !FIXTURE.test(file.path));
    const [manifests, imports] = await Promise.all([
      Promise.all(editedManifests({ ...context, own }).map((file) => manifestChange(file, context))),
      undeclaredImports(context),
    ]);
    const changes = manifests.flatMap((one) => (one ? [{ file: one.file, ...difference(one.before, one.after) }] : []));
    const moved = new Set(changes.flatMap(({ removed }) => removed.map(({ name }) => name)));
    // A range that moves to the workspace's root leaves an inherited entry where it was.
    for (const { name } of manifests.flatMap((one) => (one ? nowInherited(one) : []))) moved.add(name);
    const gained = changes.flatMap(({ file, added }) =>
      added
        .filter(({ name, local, indirect, inherited }) => !local && !indirect && !inherited && !moved.has(name))
        .map(({ name }) => ({ file, name })),
    );
    return [
      ...hitAt(
        gained.map(({ file, name }, index) => dependencySpot(file, name, index)),
        {
          level: "flag",
          message: `New dependencies: ${listed(gained.map(({ name }) => name))}`,
          fix: "Confirm that each is needed, maintained and acceptably licensed.",
        },
      ),
      ...hitAt(
        imports.map(({ path, line }) => ({ path, line })),
        {
          level: "flag",
          message: `Imported, but named in no manifest: ${listed(imports.map(({ name }) => name))}`,
          fix: "Declare each imported package, or remove the import.",
        },
      ),
    ];
  },
};

function nowInherited({ before, after }: ManifestChange): Dependency[] {
  return after.filter(({ name, inherited }) => inherited && before.some((one) => one.name === name));
}
