import { ProjectMembers, Users } from "@gitbeaker/rest";
import type { Person } from "../../src/domain/finding.ts";
import type { Client } from "./client.ts";
import { absent } from "./failure.ts";
import { Member, parsed, User } from "./schema.ts";

export const DEVELOPER = 30;

export function currentUser(client: Client): Promise<Person> {
  return parsed(User, new Users(client.options).showCurrentUser());
}

/** The highest of a person's direct and inherited roles; 0 for someone who is no member. */
export async function accessLevel(client: Client, project: string, personId: string): Promise<number> {
  const request = new ProjectMembers(client.options).show(project, Number(personId), { includeInherited: true });
  return (await parsed(Member, request).catch(absent))?.access_level ?? 0;
}
