import type { Store } from "../ports/store.ts";
import type { Allowance } from "../review/input/jury.ts";

/** A lease that is neither renewed nor settled by then is charged in full. */
const LEASE_MS = 2 * 3_600_000;

export interface LeaseRequest {
  id: string;
  project: string;
  wanted: Allowance;
  caps: { day: number; repositoryDay: number };
}

interface Lease {
  day: string;
  project: string;
  allowance: Allowance;
  expiresAt: number;
}

/** The money of one day, in UTC. Each review holds its whole cap until it ends, so reviews cannot overspend together. */
export class Ledger {
  readonly #store: Store;
  readonly #now: () => number;

  constructor(store: Store, now: () => number) {
    this.#store = store;
    this.#now = now;
  }

  /** Null when the money is held by other reviews, which may give it back. Asking again renews a lease. */
  lease({ id, project, wanted, caps }: LeaseRequest): Allowance | null {
    const now = this.#now();
    const day = new Date(now).toISOString().slice(0, 10);
    const leases = this.#expire(day, now);
    const own = this.#store.get<Lease>(`lease:${id}`);
    if (own) return this.#grant(id, { ...own, expiresAt: now + LEASE_MS });
    const held = (some: Lease[]): number => some.reduce((sum, { allowance }) => sum + allowance.usd, 0);
    const limits = [
      { name: "MAX_USD_PER_DAY", cap: caps.day, row: `spent:${day}`, held: held(leases) },
      {
        name: "MAX_USD_PER_REPOSITORY_PER_DAY",
        cap: caps.repositoryDay,
        row: `spent:${day}:${project}`,
        held: held(leases.filter((lease) => lease.project === project)),
      },
    ].map((limit) => ({ ...limit, left: Math.max(0, limit.cap - (this.#store.get<number>(limit.row) ?? 0)) }));
    const tightest = limits.reduce((a, b) => (b.left < a.left ? b : a));
    const exhausted = `The day's cap of ${tightest.cap} USD (${tightest.name}) was reached. Raise it, or review again after 00:00 UTC.`;
    const allowance = tightest.left < wanted.usd ? { usd: tightest.left, exhausted } : wanted;
    if (allowance.usd > 0 && limits.some(({ left, held }) => left - held < allowance.usd)) return null;
    return this.#grant(id, { day, project, allowance, expiresAt: now + LEASE_MS });
  }

  /** Harmless to repeat. */
  settle(id: string, usd: number): void {
    const lease = this.#store.get<Lease>(`lease:${id}`);
    if (!lease) return;
    for (const row of [`spent:${lease.day}`, `spent:${lease.day}:${lease.project}`]) {
      this.#store.put(row, (this.#store.get<number>(row) ?? 0) + usd);
    }
    this.#store.delete(`lease:${id}`);
  }

  #grant(id: string, lease: Lease): Allowance {
    this.#store.put(`lease:${id}`, lease);
    return lease.allowance;
  }

  /** Charges expired leases and forgets past days. Returns the leases that count against today. */
  #expire(day: string, now: number): Lease[] {
    const leases = [...this.#store.list<Lease>({ prefix: "lease:" })];
    for (const [key, { expiresAt, allowance }] of leases) {
      if (expiresAt <= now) this.settle(key.slice("lease:".length), allowance.usd);
    }
    for (const [row] of [...this.#store.list({ prefix: "spent:" })]) {
      if (!row.startsWith(`spent:${day}`)) this.#store.delete(row);
    }
    return leases.map(([, lease]) => lease).filter((lease) => lease.expiresAt > now && lease.day === day);
  }
}
