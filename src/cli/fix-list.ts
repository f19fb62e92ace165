import { currentResult } from "../conversation/publish/report.ts";
import { Visit } from "../conversation/visit.ts";
import { fixList, renderFixList } from "../report/fix-list.ts";
import { EXIT } from "./exit.ts";
import { locateMergeRequest } from "./hosts.ts";
import { persist } from "./persist.ts";
import { servicesFor } from "./services.ts";
import type { Session } from "./session.ts";

/** Prints the FIX_LIST as it stands now, with what people decided since the report was written. It only reads. */
export async function printFixList(session: Session, url: string | undefined, asJson: boolean): Promise<number> {
  const { shell, out, err } = session;
  const { platform, address } = locateMergeRequest(url, session);
  const services = servicesFor(session, platform);
  const visit = await persist(
    shell.network,
    (notice) => err.say(notice),
    () => Visit.open(services(), address),
  );
  const result = currentResult(visit);
  if (!result) {
    err.say(
      `This merge request has no finished review by ${visit.record.self.name}. Comment /review on it or, if the bot is another account, put that account's id in FORMER_BOT_IDS.`,
    );
    return EXIT.incomplete;
  }
  if (asJson) out.json(fixList(result));
  else out.markdown(renderFixList(result));
  const head = visit.description.revision?.head;
  if (head && head !== result.revision.head) {
    err.say(
      `This list is of ${result.revision.head.slice(0, 8)}. The head is now ${head.slice(0, 8)}, not yet reviewed.`,
    );
  } else if (!result.complete) err.say(`The review is not complete. ${result.gaps.join(" ")}`);
  return EXIT.ok;
}
