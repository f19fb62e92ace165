import { abortable } from "./abortable.ts";
import type { Claim, Reservation } from "./budget.ts";
import { capabilitiesOf } from "./capabilities.ts";
import { costOf, worstCase } from "./prices.ts";
import { type Call, GaveUp, type Session } from "./session.ts";
import { send, type Turn } from "./stream.ts";
import type { Trouble } from "./trouble.ts";

const ATTEMPTS = 4;
const FIRST_BACKOFF_MS = 500;
/** A longer wait postpones the job, so that it holds no Worker. */
const LONGEST_SLEEP_MS = 20_000;
const LONGEST_POSTPONEMENT_MS = 3_600_000;
const POSTPONEMENTS = 3;

/** Gets one finished reply, within the budget, through failures that pass. */
export async function callModel(session: Session, call: Call): Promise<Turn> {
  let last: Trouble | undefined;
  for (let tried = 1; ; tried++) {
    const outcome = await attempt(session, call, last);
    if (outcome === "postpone") return postpone(session, call);
    if ("content" in outcome) return outcome;
    last = outcome;
    const waitMs = last.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (tried - 1) * (1 - Math.random() / 4);
    if (last.dooms !== "nothing" || tried === ATTEMPTS || waitMs > LONGEST_SLEEP_MS) throw new GaveUp(last.reason);
    await abortable(session.network.sleep(waitMs), call.deadline.signal);
  }
}

async function attempt(session: Session, call: Call, last: Trouble | undefined): Promise<Turn | Trouble | "postpone"> {
  const { prefix, deadline } = call;
  if (deadline.hasStarted) deadline.run();
  // No money is held at the cache gate, so the gate and the budget cannot wait for each other.
  const openGate = await abortable(prefix.enter(), deadline.signal);
  let reservation: Reservation | null = null;
  try {
    reservation = await session.budget.reserve(claimOf(call), deadline.signal);
    const dead = session.dead.find(({ model, dooms }) => dooms === "endpoint" || model === call.request.model);
    if (dead) throw new GaveUp(dead.reason);
    if (!reservation) {
      const reason = [last?.reason, session.budget.exhaustedReason].filter(Boolean).join(" ");
      throw new GaveUp(reason, deadline.hasStarted ? "failed" : "not-run");
    }
    if (session.intermission.isCalled && postponements(call) < POSTPONEMENTS) return "postpone";
    deadline.run();
    return await spend(session, call, reservation, openGate);
  } finally {
    openGate();
    reservation?.refund();
  }
}

function claimOf({ purse, ticket, price, transcript, request }: Call): Claim {
  // Longer input is refused, at no cost.
  const { contextTokens } = capabilitiesOf(request.model);
  const worstCaseUsd = (): number => worstCase(price, Math.min(transcript.tokens, contextTokens), request.max_tokens);
  return { purse, ticket, worstCaseUsd };
}

async function spend(
  session: Session,
  call: Call,
  reservation: Reservation,
  openGate: () => void,
): Promise<Turn | Trouble | "postpone"> {
  const timer = setTimeout(openGate, session.timing.cacheWaitMs);
  try {
    const outcome = await send(session, call, reservation, openGate);
    if ("content" in outcome) {
      call.journal.write(call.entry, outcome);
      reservation.settle(outcome.tokens, costOf(call.price, outcome.tokens));
      return outcome;
    }
    const { dooms, reason, retryAfterMs } = outcome;
    if (dooms === "model" || dooms === "endpoint") session.dead.push({ ...outcome, model: call.request.model });
    if (!outcome.mayBeBilled) reservation.refund();
    const isLongWait = retryAfterMs && retryAfterMs > LONGEST_SLEEP_MS && retryAfterMs <= LONGEST_POSTPONEMENT_MS;
    if (dooms !== "nothing" || !isLongWait || postponements(call) >= POSTPONEMENTS) return outcome;
    session.intermission.call(reason, retryAfterMs);
    return "postpone";
  } finally {
    clearTimeout(timer);
    reservation.forfeit();
  }
}

function postponements(call: Call): number {
  return call.journal.read<number>("postponements") ?? 0;
}

async function postpone(session: Session, call: Call): Promise<never> {
  const stoppedAt = Date.now();
  const postponed = await session.intermission.stop();
  session.network.signal?.throwIfAborted();
  call.journal.write("postponements", postponements(call) + 1);
  call.deadline.defer(Date.now() - stoppedAt + postponed.waitMs);
  throw postponed;
}
