title: Chart the daily average of a metric
description: |
  Adds `dailyAverages` and its endpoint, for the trend chart on the station page. Days are UTC, and days
  without a reading of the metric are left out.
language: TypeScript
base:
  package.json: |
    {
      "name": "sensor-board",
      "private": true,
      "type": "module",
      "scripts": { "test": "node --test" },
      "engines": { "node": ">=24" }
    }
  src/db.ts: |
    export interface Db {
      /** Runs a PostgreSQL statement with $1, $2 and so on bound to `values`. */
      query<Row>(sql: string, values: unknown[]): Promise<Row[]>;
    }
  schema.sql: |
    -- Readings are public data. A station that lacks a sensor leaves its column null.
    CREATE TABLE readings (
      station_id integer NOT NULL,
      taken_at timestamptz NOT NULL,
      temperature double precision,
      humidity double precision,
      pressure double precision,
      PRIMARY KEY (station_id, taken_at)
    );
  src/router.ts: |
    import type { Db } from "./db.ts";
    import { endpoints } from "./endpoints.ts";

    const METRICS = ["temperature", "humidity", "pressure"] as const;

    export interface Selection {
      station: number;
      metric: (typeof METRICS)[number];
      days: number;
    }

    export async function handle(db: Db, url: URL) {
      const endpoint = endpoints.get(url.pathname);
      if (!endpoint) return { status: 404 };

      const metric = METRICS.find((name) => name === url.searchParams.get("metric"));
      const station = Number(url.searchParams.get("station"));
      const days = Number(url.searchParams.get("days") ?? 30);
      if (!metric || !within(station, 1, 99_999) || !within(days, 1, 366)) return { status: 400 };
      return { status: 200, body: await endpoint(db, { station, metric, days }) };
    }

    function within(value: number, least: number, most: number): boolean {
      return Number.isInteger(value) && value >= least && value <= most;
    }
  src/endpoints.ts: |
    import type { Db } from "./db.ts";
    import { latest } from "./latest.ts";
    import type { Selection } from "./router.ts";

    export const endpoints = new Map<string, (db: Db, selection: Selection) => Promise<unknown>>([
      ["/latest", latest],
    ]);
  src/latest.ts: |
    import type { Db } from "./db.ts";
    import type { Selection } from "./router.ts";

    export async function latest(db: Db, { station, metric }: Selection): Promise<number | null> {
      const [row] = await db.query<Record<string, number | null>>(
        "SELECT * FROM readings WHERE station_id = $1 ORDER BY taken_at DESC LIMIT 1",
        [station],
      );
      return row?.[metric] ?? null;
    }
head:
  src/daily.ts: |
    import type { Db } from "./db.ts";
    import type { Selection } from "./router.ts";

    export interface DailyAverage {
      /** YYYY-MM-DD */
      day: string;
      average: number;
    }

    /** The last `days` days, oldest first. Today counts as one of them. */
    export function dailyAverages(db: Db, { station, metric, days }: Selection): Promise<DailyAverage[]> {
      return db.query<DailyAverage>(
        `SELECT to_char(taken_at AT TIME ZONE 'UTC', 'YYYY-MM-DD') AS day, avg(${metric}) AS average
           FROM readings
          WHERE station_id = $1
            AND ${metric} IS NOT NULL
            AND taken_at >= (date_trunc('day', now() AT TIME ZONE 'UTC') - make_interval(days => $2)) AT TIME ZONE 'UTC'
            AND taken_at <= now()
          GROUP BY 1
          ORDER BY 1`,
        [station, days - 1],
      );
    }
  src/endpoints.ts: |
    import { dailyAverages } from "./daily.ts";
    import type { Db } from "./db.ts";
    import { latest } from "./latest.ts";
    import type { Selection } from "./router.ts";

    export const endpoints = new Map<string, (db: Db, selection: Selection) => Promise<unknown>>([
      ["/latest", latest],
      ["/daily", dailyAverages],
    ]);
  test/daily.test.ts: |
    import assert from "node:assert/strict";
    import { test } from "node:test";
    import { handle } from "../src/router.ts";

    async function get(query: string) {
      const statements: { sql: string; values: unknown[] }[] = [];
      const db = {
        async query(sql: string, values: unknown[]) {
          statements.push({ sql, values });
          return [];
        },
      };
      return { response: await handle(db, new URL(`https://example.com/daily?${query}`)), statements };
    }

    test("averages the chosen metric over today and the days before", async () => {
      const { response, statements } = await get("station=4&metric=humidity&days=7");
      assert.deepEqual(response, { status: 200, body: [] });
      assert.match(statements[0]?.sql ?? "", /avg\(humidity\)/);
      assert.deepEqual(statements[0]?.values, [4, 6]);
    });

    test("a bad request runs no query", async () => {
      assert.deepEqual(await get("station=4&metric=wind"), { response: { status: 400 }, statements: [] });
    });
findings: []
