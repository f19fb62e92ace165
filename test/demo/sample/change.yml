title: Add partial refunds
description: |
  Support can now refund part of an order, for example one damaged item, with `POST /orders/:id/refunds`.
  An order can be refunded in several steps, up to what was paid, for 30 days after delivery.
  The customer gets an email for each refund.
language: TypeScript
branch: partial-refunds
base:
  package.json: |
    {
      "name": "shop",
      "private": true,
      "type": "module",
      "scripts": { "test": "node --test" },
      "engines": { "node": ">=24" }
    }
  CLAUDE.md: |
    # Shop service

    - SHOP-1: Money is a whole number of cents. Only `formatCents` turns it into text.
    - SHOP-2: Never log a customer's email or postal address. Log the order id instead.
    - SHOP-3: Routes check who is calling. Business rules live in `src/orders/`.
  src/money.ts: |
    const EUROS = new Intl.NumberFormat("en-IE", { style: "currency", currency: "EUR" });

    export function formatCents(cents: number): string {
      return EUROS.format(cents / 100);
    }
  src/orders/order.ts: |
    export interface Order {
      id: string;
      customerEmail: string;
      paidCents: number;
      /** The sum of all payouts to the customer so far. */
      refundedCents: number;
      placedAt: Date;
      /** Null until the parcel arrives. Made-to-order items take up to six weeks. */
      deliveredAt: Date | null;
    }

    /** A request that breaks a business rule. The server answers 422 with its message. */
    export class OrderError extends Error {}
  src/services.ts: |
    import type { Order } from "./orders/order.ts";

    export interface Transaction {
      save(order: Order): Promise<void>;
      /** Queues a bank transfer to the customer, sent once the transaction commits. The bank pays any amount. */
      payOut(orderId: string, cents: number): Promise<void>;
      /** Queues an email, sent once the transaction commits. */
      mail(to: string, text: string): Promise<void>;
    }

    export interface Services {
      /** Locks the order and runs `work` in one transaction. The server answers 404 for an unknown id. */
      withOrder<T>(id: string, work: (order: Order, tx: Transaction) => Promise<T>): Promise<T>;
      log(event: string, fields: Record<string, unknown>): void;
      now(): Date;
    }
  src/routes.ts: |
    import type { Services } from "./services.ts";

    export interface Call {
      user: { id: string; role: "customer" | "support" };
      params: { id: string };
      body: Record<string, unknown>;
    }

    export function routes(services: Services) {
      return {
        "GET /orders/:id": async ({ user, params }: Call) => {
          if (user.role !== "support") return { status: 403 };
          return { status: 200, body: await services.withOrder(params.id, async (order) => order) };
        },
      };
    }
  test/money.test.ts: |
    import assert from "node:assert/strict";
    import { test } from "node:test";
    import { formatCents } from "../src/money.ts";

    test("formats cents as euros", () => {
      assert.equal(formatCents(1999), "€19.99");
    });
head:
  src/orders/refund.ts: |
    import { formatCents } from "../money.ts";
    import type { Transaction } from "../services.ts";
    import { type Order, OrderError } from "./order.ts";
    import { isReturnable } from "./returns.ts";

    /** Pays back part of an order and returns the order as saved. */
    export async function refund(order: Order, cents: number, now: Date, tx: Transaction): Promise<Order> {
      if (!Number.isSafeInteger(cents) || cents <= 0) {
        throw new OrderError("The amount must be a positive number of cents.");
      }
      if (!isReturnable(order, now)) {
        throw new OrderError("The order is outside its return window.");
      }
      if (cents > order.paidCents) {
        throw new OrderError("The refund is more than the customer paid.");
      }

      const refunded = { ...order, refundedCents: order.refundedCents + cents };
      await tx.save(refunded);
      await tx.payOut(order.id, cents);
      await tx.mail(order.customerEmail, `We have refunded ${formatCents(cents)} for order ${order.id}.`);
      return refunded;
    }
  src/orders/returns.ts: |
    import type { Order } from "./order.ts";

    const RETURN_WINDOW_MS = 30 * 24 * 60 * 60 * 1000;

    export function isReturnable(order: Order, now: Date): boolean {
      if (order.deliveredAt === null) return false;
      return now.getTime() - order.placedAt.getTime() <= RETURN_WINDOW_MS;
    }
  src/routes.ts: |
    import { refund } from "./orders/refund.ts";
    import type { Services } from "./services.ts";

    export interface Call {
      user: { id: string; role: "customer" | "support" };
      params: { id: string };
      body: Record<string, unknown>;
    }

    export function routes(services: Services) {
      return {
        "GET /orders/:id": async ({ user, params }: Call) => {
          if (user.role !== "support") return { status: 403 };
          return { status: 200, body: await services.withOrder(params.id, async (order) => order) };
        },
        "POST /orders/:id/refunds": async ({ user, params, body }: Call) => {
          if (user.role !== "support") return { status: 403 };
          const cents = body.cents;
          if (typeof cents !== "number") return { status: 400 };
          const order = await services.withOrder(params.id, (found, tx) => refund(found, cents, services.now(), tx));
          services.log("order refunded", { orderId: order.id, customer: order.customerEmail, cents, by: user.id });
          return { status: 201, body: { refundedCents: order.refundedCents } };
        },
      };
    }
  test/refund.test.ts: |
    import assert from "node:assert/strict";
    import { mock, test } from "node:test";
    import { refund } from "../src/orders/refund.ts";

    const order = {
      id: "A-1042",
      customerEmail: "customer@example.com",
      paidCents: 8000,
      refundedCents: 0,
      placedAt: new Date("2026-03-02"),
      deliveredAt: new Date("2026-03-05"),
    };
    const now = new Date("2026-03-10");
    const transaction = () => ({ save: async () => {}, payOut: mock.fn(async () => {}), mail: async () => {} });

    test("pays back part of an order", async () => {
      const tx = transaction();
      assert.equal((await refund(order, 2500, now, tx)).refundedCents, 2500);
      assert.deepEqual(tx.payOut.mock.calls[0]?.arguments, ["A-1042", 2500]);
    });

    test("refuses a bad amount", async () => {
      await assert.rejects(refund(order, -1, now, transaction()), /positive/);
      await assert.rejects(refund(order, 8001, now, transaction()), /more than/);
    });

    test("refuses a late refund", async () => {
      await assert.rejects(refund(order, 2500, new Date("2026-05-01"), transaction()), /return window/);
    });
findings:
  - path: src/orders/refund.ts
    quote: |2
        if (cents > order.paidCents) {
    category: correctness
    text: >-
      The limit ignores earlier refunds. Two refunds of 60 euros on an order of 80 both pass, and the bank pays out
      120. The check must count refundedCents.
  - path: src/orders/returns.ts
    quote: |2
        return now.getTime() - order.placedAt.getTime() <= RETURN_WINDOW_MS;
    category: correctness
    text: >-
      The 30 days are counted from placedAt instead of deliveredAt. An item that takes over 30 days to arrive can
      never be refunded, and every other window ends early.
  - path: src/routes.ts
    quote: |2
            services.log("order refunded", { orderId: order.id, customer: order.customerEmail, cents, by: user.id });
    category: convention
    text: >-
      The log line holds the customer's email address, which CLAUDE.md forbids.
fix:
  src/orders/refund.ts: |
    import { formatCents } from "../money.ts";
    import type { Transaction } from "../services.ts";
    import { type Order, OrderError } from "./order.ts";
    import { isReturnable } from "./returns.ts";

    /** Pays back part of an order and returns the order as saved. */
    export async function refund(order: Order, cents: number, now: Date, tx: Transaction): Promise<Order> {
      if (!Number.isSafeInteger(cents) || cents <= 0) {
        throw new OrderError("The amount must be a positive number of cents.");
      }
      if (!isReturnable(order, now)) {
        throw new OrderError("The order is outside its return window.");
      }
      if (order.refundedCents + cents > order.paidCents) {
        throw new OrderError("The refund is more than the customer paid.");
      }

      const refunded = { ...order, refundedCents: order.refundedCents + cents };
      await tx.save(refunded);
      await tx.payOut(order.id, cents);
      await tx.mail(order.customerEmail, `We have refunded ${formatCents(cents)} for order ${order.id}.`);
      return refunded;
    }
