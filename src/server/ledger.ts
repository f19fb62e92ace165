import type { Cap, Grant, PaceRequest, PaceSlot } from "../ports/quota.ts";
import type { Store } from "../ports/store.ts";
import { bookCall } from "./pace.ts";
import { PLACE_KEPT_MS, type Place } from "./waiting.ts";

/** A lease that is neither renewed nor settled by then is charged in full. */
const LEASE_MS = 2 * 3_600_000;
/** A paused job's lease holds only what it has spent, so it can be kept through a long outage. */
const PAUSED_LEASE_MS = 24 * 3_600_000;
/** Sums of dollars are not exact. */
const ROUNDING = 1e-9;

interface DayCaps {
  day: number;
  repositoryDay: number;
}

/** What a job would like to lease. All amounts include what it has spent. */
export interface Demand extends Place {
  project: string;
  usd: number;
  spentUsd: number;
}

export interface LeaseRequest extends Demand {
  /** The cap on this job. */
  wanted: Cap;
  caps: DayCaps;
  /** Whether a part of `usd` is of any use. */
  acceptsPart: boolean;
}

interface Lease {
  day: string;
  project: string;
  allowance: { usd: number };
  /** As last reported. The first release did not store it. */
  spentUsd?: number;
  expiresAt: number;
}

/** One cap. `left` is not yet spent, and `free` is the part of it that is not leased. */
interface Balance {
  left: number;
  free: number;
}

/**
 * The money of one day, in UTC, and the pace of model calls. A job spends only what it has leased, so jobs cannot
 * overspend together. Methods that free money return the merge requests that are to be woken.
 */
export class Ledger {
  readonly #store: Store;
  readonly #now: () => number;

  constructor(store: Store, now: () => number) {
    this.#store = store;
    this.#now = now;
  }

  /** Opens, renews or raises a lease. Null if other jobs hold the money, or have waited longer for it. */
  lease(request: LeaseRequest): Grant | null {
    const { id, project, wanted, caps, spentUsd, since } = request;
    const books = this.#open(caps);
    const own = books.leases.get(id);
    const held = own?.allowance.usd ?? 0;
    // The job's own lease is counted anew, and so moves to today if it is yesterday's.
    books.leases.delete(id);
    for (const waiter of this.#waiters()) if (waiter.id !== id && waiter.since < since) books.setAside(waiter);
    const [day, repository] = [books.of(null), books.of(project)];
    const [name, dayCap, left] =
      repository.left < day.left
        ? ["MAX_USD_PER_REPOSITORY_PER_DAY", caps.repositoryDay, repository.left]
        : ["MAX_USD_PER_DAY", caps.day, day.left];
    const exhausted = `The day's cap of ${dayCap} USD (${name}) was reached. Raise it, or review again after 00:00 UTC.`;
    const cap = left < wanted.usd ? { usd: Math.max(left, 0), exhausted } : wanted;
    const asked = Math.min(request.usd, cap.usd);
    const free = Math.max(held, Math.min(day.free, repository.free), 0);
    if (free + ROUNDING < asked && !request.acceptsPart) return null;
    const leasedUsd = free + ROUNDING < asked ? free : Math.max(held, asked);
    const lease = {
      day: books.day,
      project,
      allowance: { usd: leasedUsd },
      spentUsd,
      expiresAt: this.#now() + LEASE_MS,
    };
    this.#store.put(`lease:${id}`, lease satisfies Lease);
    this.#store.delete(`waiting:${id}`);
    return { leasedUsd, cap };
  }

  /** Takes back what a job has not spent. With a `demand`, the job waits in line for it. */
  pause(id: string, spentUsd: number, demand: Demand | null, caps: DayCaps): string[] {
    const lease = this.#store.get<Lease>(`lease:${id}`);
    const paused = { allowance: { usd: spentUsd }, spentUsd, expiresAt: this.#now() + PAUSED_LEASE_MS };
    if (lease && spentUsd > 0) this.#store.put(`lease:${id}`, { ...lease, ...paused });
    else this.#store.delete(`lease:${id}`);
    if (demand) this.#store.put(`waiting:${id}`, { ...demand, expiresAt: this.#now() + PLACE_KEPT_MS });
    else this.#store.delete(`waiting:${id}`);
    return this.#due(caps);
  }

  /** Charges a job's spending and ends its lease. Harmless to repeat. */
  settle(id: string, usd: number, caps: DayCaps): string[] {
    this.#charge(id, usd);
    this.#store.delete(`waiting:${id}`);
    return this.#due(caps);
  }

  pace(request: PaceRequest): PaceSlot {
    return bookCall(this.#store, request, this.#now());
  }

  #charge(id: string, usd: number): void {
    const lease = this.#store.get<Lease>(`lease:${id}`);
    if (!lease) return;
    for (const row of [`spent:${lease.day}`, `spent:${lease.day}:${lease.project}`]) {
      this.#store.put(row, (this.#store.get<number>(row) ?? 0) + usd);
    }
    this.#store.delete(`lease:${id}`);
  }

  #due(caps: DayCaps): string[] {
    const books = this.#open(caps);
    return this.#waiters().flatMap((waiter) => (books.setAside(waiter) ? [waiter.mergeRequest] : []));
  }

  /** Oldest first. */
  #waiters(): Demand[] {
    const rows = [...this.#store.list<Demand & { expiresAt: number }>({ prefix: "waiting:" })];
    const now = this.#now();
    for (const [key, { expiresAt }] of rows) if (expiresAt <= now) this.#store.delete(key);
    return rows.flatMap(([, waiter]) => (waiter.expiresAt > now ? [waiter] : [])).sort((a, b) => a.since - b.since);
  }

  /** Charges expired leases, forgets past days, and returns today's books. */
  #open(caps: DayCaps): Books {
    const now = this.#now();
    const books = new Books(this.#store, new Date(now).toISOString().slice(0, 10), caps);
    for (const [key, lease] of [...this.#store.list<Lease>({ prefix: "lease:" })]) {
      const id = key.slice("lease:".length);
      if (lease.expiresAt <= now) this.#charge(id, lease.allowance.usd);
      else books.leases.set(id, lease);
    }
    for (const [row] of [...this.#store.list({ prefix: "spent:" })]) {
      if (!row.startsWith(`spent:${books.day}`)) this.#store.delete(row);
    }
    return books;
  }
}

/** The balances of one day, for one decision. It stores nothing. */
class Books {
  readonly day: string;
  readonly leases = new Map<string, Lease>();
  readonly #store: Store;
  readonly #caps: DayCaps;
  readonly #balances = new Map<string | null, Balance>();

  constructor(store: Store, day: string, caps: DayCaps) {
    this.#store = store;
    this.day = day;
    this.#caps = caps;
  }

  /** Of one project or, for null, of the whole deployment. */
  of(project: string | null): Balance {
    const known = this.#balances.get(project);
    if (known) return known;
    const [cap, row] =
      project === null ? [this.#caps.day, this.day] : [this.#caps.repositoryDay, `${this.day}:${project}`];
    const unsettled = cap - (this.#store.get<number>(`spent:${row}`) ?? 0);
    const balance = { left: unsettled, free: unsettled };
    for (const lease of this.leases.values()) {
      if (lease.day !== this.day || (project !== null && lease.project !== project)) continue;
      balance.left -= lease.spentUsd ?? 0;
      balance.free -= lease.allowance.usd;
    }
    this.#balances.set(project, balance);
    return balance;
  }

  /** Keeps a waiting job's money from younger jobs. True if all of it is free. */
  setAside({ id, project, usd }: Demand): boolean {
    const [day, repository] = [this.of(null), this.of(project)];
    const lease = this.leases.get(id);
    const held = lease?.day === this.day ? lease.allowance.usd : 0;
    const needed = Math.min(usd - held, day.left, repository.left);
    if (needed <= 0) return true;
    repository.free -= needed;
    // A job that its own project holds back must not hold back other projects.
    if (repository.free < -ROUNDING) return false;
    day.free -= needed;
    return day.free >= -ROUNDING;
  }
}
