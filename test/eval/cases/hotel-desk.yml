title: Let guests extend a stay
description: |
  Adds `extendStay`, which moves the check-out date of a booking if the room is free for the extra nights.
  The extra nights are charged at the rate of the original booking.
language: TypeScript
base:
  package.json: |
    {
      "name": "hotel-desk",
      "private": true,
      "type": "module",
      "scripts": { "test": "node --test" },
      "engines": { "node": ">=24" }
    }
  src/dates.ts: |
    const DAY_MS = 86_400_000;

    /** A calendar day as YYYY-MM-DD, so days compare as strings. */
    export type Day = string;

    export function addDays(day: Day, days: number): Day {
      return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
    }

    export function nightsBetween(from: Day, to: Day): number {
      return (Date.parse(to) - Date.parse(from)) / DAY_MS;
    }
  src/booking.ts: |
    import type { Day } from "./dates.ts";

    export interface Booking {
      id: string;
      room: number;
      /** The guest arrives in the afternoon of this day. */
      checkIn: Day;
      /** The guest leaves in the morning of this day. */
      checkOut: Day;
      nightlyCents: number;
      totalCents: number;
      cancelled: boolean;
    }

    export class BookingError extends Error {}
  src/desk.ts: |
    import { type Booking, BookingError } from "./booking.ts";
    import type { Day } from "./dates.ts";

    export function occupiedRooms(bookings: Booking[], night: Day): number[] {
      return bookings.filter((b) => !b.cancelled && b.checkIn <= night && night < b.checkOut).map((b) => b.room);
    }

    export function cancel(booking: Booking, today: Day): Booking {
      if (today >= booking.checkIn) throw new BookingError("The stay has begun.");
      return { ...booking, cancelled: true };
    }
  test/desk.test.ts: |
    import assert from "node:assert/strict";
    import { test } from "node:test";
    import { cancel, occupiedRooms } from "../src/desk.ts";

    const stay = {
      id: "b1",
      room: 12,
      checkIn: "2026-05-01",
      checkOut: "2026-05-04",
      nightlyCents: 9000,
      totalCents: 27000,
      cancelled: false,
    };

    test("a cancelled stay frees the room", () => {
      assert.deepEqual(occupiedRooms([stay], "2026-05-02"), [12]);
      assert.deepEqual(occupiedRooms([cancel(stay, "2026-04-20")], "2026-05-02"), []);
    });
head:
  src/desk.ts: |
    import { type Booking, BookingError } from "./booking.ts";
    import { addDays, type Day } from "./dates.ts";

    const MAX_EXTRA_NIGHTS = 28;

    export function occupiedRooms(bookings: Booking[], night: Day): number[] {
      return bookings.filter((b) => !b.cancelled && b.checkIn <= night && night < b.checkOut).map((b) => b.room);
    }

    export function cancel(booking: Booking, today: Day): Booking {
      if (today >= booking.checkIn) throw new BookingError("The stay has begun.");
      return { ...booking, cancelled: true };
    }

    export function extendStay(booking: Booking, nights: number, bookings: Booking[], today: Day): Booking {
      if (!Number.isInteger(nights) || nights < 1 || nights > MAX_EXTRA_NIGHTS) {
        throw new BookingError(`Extend by 1 to ${MAX_EXTRA_NIGHTS} nights.`);
      }
      if (booking.cancelled || today > booking.checkOut) throw new BookingError("The stay is over.");

      const checkOut = addDays(booking.checkOut, nights);
      const taken = bookings
        .filter((other) => other.id !== booking.id && other.room === booking.room && !other.cancelled)
        .some((other) => other.checkIn <= checkOut && other.checkOut > booking.checkOut);
      if (taken) throw new BookingError("The room is taken.");

      return { ...booking, checkOut, totalCents: booking.totalCents + nights * booking.nightlyCents };
    }
  test/desk.test.ts: |
    import assert from "node:assert/strict";
    import { test } from "node:test";
    import { cancel, extendStay, occupiedRooms } from "../src/desk.ts";

    const stay = {
      id: "b1",
      room: 12,
      checkIn: "2026-05-01",
      checkOut: "2026-05-04",
      nightlyCents: 9000,
      totalCents: 27000,
      cancelled: false,
    };

    test("a cancelled stay frees the room", () => {
      assert.deepEqual(occupiedRooms([stay], "2026-05-02"), [12]);
      assert.deepEqual(occupiedRooms([cancel(stay, "2026-04-20")], "2026-05-02"), []);
    });

    test("extra nights are charged at the booked rate", () => {
      const extended = extendStay(stay, 2, [stay], "2026-05-03");
      assert.deepEqual([extended.checkOut, extended.totalCents], ["2026-05-06", 45000]);
    });

    test("only a live booking of the same room stands in the way", () => {
      const next = { ...stay, id: "b2", checkIn: "2026-05-05", checkOut: "2026-05-08" };
      assert.throws(() => extendStay(stay, 2, [stay, next], "2026-05-03"), /taken/);
      const harmless = [stay, { ...next, room: 14 }, { ...next, cancelled: true }];
      assert.equal(extendStay(stay, 2, harmless, "2026-05-03").checkOut, "2026-05-06");
    });

    test("refuses a bad length and a finished stay", () => {
      assert.throws(() => extendStay(stay, 0, [stay], "2026-05-03"), /1 to 28/);
      assert.throws(() => extendStay(stay, 1, [stay], "2026-05-05"), /over/);
    });
findings:
  - path: src/desk.ts
    quote: |2
          .some((other) => other.checkIn <= checkOut && other.checkOut > booking.checkOut);
    category: correctness
    text: >-
      The check-out day is not an occupied night, but <= treats a guest who arrives on the new check-out day as a
      clash. An extension that exactly fills the gap before the next booking is refused. It must be <.
