import type { Log } from "../merge-request/context/services.ts";
import type { Diagnosis } from "../ports/platform.ts";
import type { Sql } from "../ports/sql.ts";
import { type HistoryAnswer, type HistoryQuery, type QueryAnswer, ReviewHistory } from "./history/history.ts";
import type { HistoryRecord } from "./history/records.ts";
import { type CheckSetting, checkCredentials, checkToken } from "./self-check.ts";

export const MAINTAIN_EVERY_MS = 3_600_000;
const CHECK_EVERY_MS = 24 * 3_600_000;

export interface HistorySetting extends CheckSetting {
  sql: Sql;
  log: Log;
}

/** The deployment's one history, with its upkeep. */
export class HistoryService {
  readonly #setting: HistorySetting;
  #opened: ReviewHistory | undefined;

  constructor(setting: HistorySetting) {
    this.#setting = setting;
  }

  write(records: readonly HistoryRecord[]): void {
    this.#history.write(records);
  }

  read(query: HistoryQuery): HistoryAnswer {
    return this.#history.read(query);
  }

  /** Proves the deployment's credentials for `doctor`. The dashboard shows the result too. */
  async selfCheck(platform: string): Promise<Diagnosis[]> {
    const checks = await checkCredentials(platform, this.#setting);
    await this.#logged(async () => this.write(checks.flatMap(({ record }) => record ?? [])));
    return checks.map(({ diagnosis }) => diagnosis);
  }

  /** Deletes what is too old, and checks each host's token that is failing or was not checked today. It never throws. */
  async maintain(): Promise<void> {
    const { deployment, platforms, network, now } = this.#setting;
    await this.#logged(async () => {
      while (this.#history.prune()) await network.sleep(1);
    });
    for (const platform of platforms) {
      await this.#logged(async () => {
        const tokens = this.read({ name: "tokens", input: [] }) as QueryAnswer<"tokens">;
        const last = tokens.find(({ id }) => id === platform.secretVariables[0]);
        if (!platform.isConfigured(deployment.variables)) {
          // A host that was taken away must not leave its warning on every page.
          if (last?.problem || last?.expiresAt)
            this.write([{ ...last, kind: "token", problem: null, expiresAt: null }]);
          return;
        }
        if (last && !last.problem && last.at + CHECK_EVERY_MS > now()) return;
        const { record } = await checkToken(platform, this.#setting);
        if (record) this.write([record]);
      });
    }
  }

  /** Opened on first use, so that a database that cannot be read stops no server from starting. */
  get #history(): ReviewHistory {
    const { sql, now, deployment } = this.#setting;
    this.#opened ??= new ReviewHistory(sql, { now, days: deployment.historyDays });
    return this.#opened;
  }

  #logged(work: () => Promise<void>): Promise<void> {
    return work().catch((error) => this.#setting.log("history not maintained", { reason: String(error) }));
  }
}
