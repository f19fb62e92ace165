import { HOSTS } from "../../sandbox/hosts.ts";
import { connect } from "../harness.ts";

/** `server` takes the fake's quirks beside its usual options. */
export function connectGitLab(server, open = {}) {
  const host = HOSTS.find(({ name }) => name === "gitlab");
  const world = connect(host, server, open);
  const answer = (route: RegExp, reply: (pass: () => Promise<Response>) => Response | Promise<Response>) => {
    world.network.interfere = ({ method, url }, pass) => (route.test(`${method} ${url}`) ? reply(pass) : undefined);
  };
  const sent = (route: RegExp) => world.network.requests.filter((request) => route.test(request));
  return { ...world, answer, sent };
}

export const refusal =
  (status: number, message = "No") =>
  () =>
    Response.json({ message }, { status });
