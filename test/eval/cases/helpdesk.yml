title: Erase a customer's data on request
description: |
  Implements erasure requests end to end. `eraseCustomer` deletes the customer's tickets, their attachments
  in the file store and their entries in the search index, then the customer. It can be run again after a failure.
language: TypeScript
base:
  package.json: |
    {
      "name": "helpdesk",
      "private": true,
      "type": "module",
      "scripts": { "test": "node --test" },
      "engines": { "node": ">=24" }
    }
  src/stores.ts: |
    export interface Ticket {
      id: string;
      customerId: string;
      attachmentKeys: string[];
    }

    /** Deleting something that is already gone succeeds, in every store. */
    export interface Stores {
      db: {
        /** Bars the customer from writing or being written to. */
        lockCustomer(id: string): Promise<void>;
        ticketsOf(customerId: string): Promise<Ticket[]>;
        deleteTicket(id: string): Promise<void>;
        deleteCustomer(id: string): Promise<void>;
      };
      files: { delete(key: string): Promise<void> };
      search: {
        put(id: string, text: string): Promise<void>;
        deleteMany(ids: string[]): Promise<void>;
      };
    }
  src/search.ts: |
    import type { Stores, Ticket } from "./stores.ts";

    const documentId = (ticket: Ticket) => `ticket:${ticket.id}`;

    export async function indexTicket(search: Stores["search"], ticket: Ticket, conversation: string): Promise<void> {
      await search.put(documentId(ticket), conversation);
    }
  test/search.test.ts: |
    import assert from "node:assert/strict";
    import { mock, test } from "node:test";
    import { indexTicket } from "../src/search.ts";

    test("indexes the conversation", async () => {
      const search = { put: mock.fn(async () => {}), deleteMany: async () => {} };
      await indexTicket(search, { id: "t1", customerId: "c1", attachmentKeys: [] }, "It is broken");
      assert.deepEqual(search.put.mock.calls[0]?.arguments, ["ticket:t1", "It is broken"]);
    });
head:
  src/search.ts: |
    import type { Stores, Ticket } from "./stores.ts";

    const documentId = (ticket: Ticket) => `ticket:${ticket.id}`;

    export async function indexTicket(search: Stores["search"], ticket: Ticket, conversation: string): Promise<void> {
      await search.put(documentId(ticket), conversation);
    }

    export async function unindexTickets(search: Stores["search"], tickets: Ticket[]): Promise<number> {
      const ids = tickets.map(documentId);
      return ids.length;
    }
  src/erasure.ts: |
    import { unindexTickets } from "./search.ts";
    import type { Stores } from "./stores.ts";

    export interface Receipt {
      tickets: number;
      attachments: number;
      searchEntries: number;
    }

    /** Rows go last, so that a second run still finds whatever a failed run left behind. */
    export async function eraseCustomer({ db, files, search }: Stores, customerId: string): Promise<Receipt> {
      await db.lockCustomer(customerId);
      const tickets = await db.ticketsOf(customerId);
      const keys = tickets.flatMap((ticket) => ticket.attachmentKeys);

      for (const key of keys) await files.delete(key);
      const searchEntries = await unindexTickets(search, tickets);
      for (const ticket of tickets) await db.deleteTicket(ticket.id);
      await db.deleteCustomer(customerId);

      return { tickets: tickets.length, attachments: keys.length, searchEntries };
    }
  test/erasure.test.ts: |
    import assert from "node:assert/strict";
    import { test } from "node:test";
    import { eraseCustomer } from "../src/erasure.ts";

    function fixture() {
      const deleted: string[] = [];
      const remove = async (id: string) => void deleted.push(id);
      const ticketsOf = async () => [{ id: "t1", customerId: "c1", attachmentKeys: ["scan.pdf"] }];
      const stores = {
        db: { lockCustomer: async () => {}, ticketsOf, deleteTicket: remove, deleteCustomer: remove },
        files: { delete: remove },
        search: { put: async () => {}, deleteMany: async () => {} },
      };
      return { stores, deleted };
    }

    test("erases the customer and gives a receipt", async () => {
      const { stores, deleted } = fixture();
      assert.deepEqual(await eraseCustomer(stores, "c1"), { tickets: 1, attachments: 1, searchEntries: 1 });
      assert.deepEqual(deleted, ["scan.pdf", "t1", "c1"]);
    });

    test("keeps the rows when the file store fails", async () => {
      const { stores, deleted } = fixture();
      stores.files.delete = () => Promise.reject(new Error("offline"));
      await assert.rejects(eraseCustomer(stores, "c1"), /offline/);
      assert.deepEqual(deleted, []);
    });
findings:
  - path: src/search.ts
    quote: |2
        const ids = tickets.map(documentId);
        return ids.length;
    category: completeness
    text: >-
      unindexTickets only counts the ids and never calls search.deleteMany. The conversations stay in the search
      index, though the description and the receipt say they were erased.
