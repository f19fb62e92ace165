import type { Result } from "../review/result.ts";
import { isReportCurrent, refreshReport } from "./publish/report.ts";
import { showStatus, signalOf } from "./publish/status.ts";
import type { State } from "./record/formats.ts";
import type { Visit } from "./visit.ts";

/** Brings the report and the status in line with people's decisions, with no model call. */
export async function refresh(visit: Visit, changes: Partial<State> = {}): Promise<Result | null> {
  const result = await refreshReport(visit, changes);
  if (result && visit.description.open && isReportCurrent(visit)) {
    const { settings } = (await visit.workspace()).loaded;
    await showStatus(visit, signalOf(result, settings), settings);
  }
  return result;
}
