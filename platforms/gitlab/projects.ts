import { Groups, Projects } from "@gitbeaker/rest";
import { failedWith, HostError } from "../../src/ports/platform.ts";
import type { Client } from "./client.ts";
import { readAll } from "./paging.ts";
import { Created, Project, parsed } from "./schema.ts";

/** Null when the path may be a group's: a web address does not tell the two apart. */
export function findProject(client: Client, path: string): Promise<Project | null> {
  return parsed(Project, new Projects(client.options).show(path)).catch((error) => {
    if (failedWith(error, "not-found")) return null;
    throw error;
  });
}

/** For a path that is known to be no project's. */
export async function groupId(client: Client, path: string): Promise<string> {
  try {
    return (await parsed(Created, new Groups(client.options).show(path))).id;
  } catch (error) {
    if (!failedWith(error, "not-found")) throw error;
    throw new HostError(
      "not-found",
      `The token sees no project or group ${path}. Check the address, and give the token's account the Developer role there.`,
    );
  }
}

/** A group's own active projects, at any depth. */
export function projectsOf(client: Client, group: string): Promise<Project[]> {
  const filter = { includeSubgroups: true, archived: false, withShared: false };
  return readAll(Project, (page) => new Groups(client.options).allProjects(group, { ...filter, ...page }));
}
