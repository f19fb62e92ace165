import { type Check, hitAt, listed, MAX_SPOTS } from "./check.ts";
import { dependencyChange, dependencySpot, editedManifests } from "./dependencies/manifests.ts";
import { undeclaredImports } from "./undeclared-imports.ts";

const FIXTURE = /(^|\/)(_*fixtures_*|testdata)\//i;

export const newDependency: Check = {
  level: "flag",
  async run(context) {
    const manifests = editedManifests(context.own).filter((file) => !FIXTURE.test(file.path));
    const [changes, imports] = await Promise.all([
      Promise.all(manifests.map((file) => dependencyChange(file, context))),
      undeclaredImports(context),
    ]);
    const moved = new Set(changes.flatMap(({ removed }) => removed.map(({ name }) => name)));
    const gained = changes.flatMap(({ file, added }) =>
      added
        .filter(({ name, local, indirect }) => !local && !indirect && !moved.has(name))
        .map(({ name }) => ({ file, name })),
    );
    return [
      ...hitAt(
        gained.slice(0, MAX_SPOTS).map(({ file, name }) => dependencySpot(file, name)),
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
