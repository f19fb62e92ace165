title: Add expiring download links
description: |
  Owners can hand out a link that lets anyone download one file, without an account, for up to seven days.
  Links are signed, so nothing is stored.
language: TypeScript
base:
  package.json: |
    {
      "name": "file-share",
      "private": true,
      "type": "module",
      "scripts": { "test": "node --test" },
      "engines": { "node": ">=24" }
    }
  src/files.ts: |
    export interface StoredFile {
      /** A UUID. */
      id: string;
      ownerId: string;
      content: Uint8Array;
    }

    export interface Context {
      files: Map<string, StoredFile>;
      /** 32 random bytes, loaded at start-up. */
      signingKey: Uint8Array;
      /** Milliseconds since the epoch. */
      now(): number;
    }
  src/handlers.ts: |
    import type { Context } from "./files.ts";

    export function download({ files }: Context, userId: string, fileId: string) {
      const file = files.get(fileId);
      return file?.ownerId === userId ? { status: 200, body: file.content } : { status: 404 };
    }
  test/handlers.test.ts: |
    import assert from "node:assert/strict";
    import { randomBytes } from "node:crypto";
    import { test } from "node:test";
    import * as handlers from "../src/handlers.ts";

    const files = new Map(["f1", "f2"].map((id) => [id, { id, ownerId: "u1", content: Uint8Array.of(1) }]));
    const context = { files, signingKey: randomBytes(32), now: () => 1_000_000 };

    test("only the owner downloads a file", () => {
      assert.equal(handlers.download(context, "u1", "f1").status, 200);
      assert.equal(handlers.download(context, "u2", "f1").status, 404);
    });
head:
  src/links.ts: |
    import { createHmac, timingSafeEqual } from "node:crypto";

    function sign(key: Uint8Array, text: string): string {
      return createHmac("sha256", key).update(text).digest("base64url");
    }

    export function createLink(key: Uint8Array, fileId: string, expiresAt: number): URLSearchParams {
      return new URLSearchParams({ file: fileId, expires: String(expiresAt), signature: sign(key, fileId) });
    }

    /** The id of the file that the link opens, or null. */
    export function openLink(key: Uint8Array, link: URLSearchParams, now: number): string | null {
      const fileId = link.get("file") ?? "";
      const expiresAt = Number(link.get("expires"));
      const given = Buffer.from(link.get("signature") ?? "");
      const expected = Buffer.from(sign(key, fileId));
      if (given.length !== expected.length || !timingSafeEqual(given, expected)) return null;
      return now < expiresAt ? fileId : null;
    }
  src/handlers.ts: |
    import type { Context } from "./files.ts";
    import { createLink, openLink } from "./links.ts";

    const HOUR_MS = 3_600_000;
    const MAX_HOURS = 7 * 24;

    export function download({ files }: Context, userId: string, fileId: string) {
      const file = files.get(fileId);
      return file?.ownerId === userId ? { status: 200, body: file.content } : { status: 404 };
    }

    export function share({ files, signingKey, now }: Context, userId: string, fileId: string, hours: number) {
      if (files.get(fileId)?.ownerId !== userId) return { status: 404 };
      if (!Number.isInteger(hours) || hours < 1 || hours > MAX_HOURS) return { status: 400 };
      return { status: 201, body: createLink(signingKey, fileId, now() + hours * HOUR_MS).toString() };
    }

    export function downloadShared({ files, signingKey, now }: Context, query: URLSearchParams) {
      const fileId = openLink(signingKey, query, now());
      const file = fileId === null ? undefined : files.get(fileId);
      return file ? { status: 200, body: file.content } : { status: 404 };
    }
  test/handlers.test.ts: |
    import assert from "node:assert/strict";
    import { randomBytes } from "node:crypto";
    import { test } from "node:test";
    import * as handlers from "../src/handlers.ts";

    const files = new Map(["f1", "f2"].map((id) => [id, { id, ownerId: "u1", content: Uint8Array.of(1) }]));
    const context = { files, signingKey: randomBytes(32), now: () => 1_000_000 };

    test("only the owner downloads a file", () => {
      assert.equal(handlers.download(context, "u1", "f1").status, 200);
      assert.equal(handlers.download(context, "u2", "f1").status, 404);
    });

    test("a link opens its own file until it expires", () => {
      const link = new URLSearchParams(handlers.share(context, "u1", "f1", 1).body);
      assert.equal(handlers.downloadShared(context, link).status, 200);
      assert.equal(handlers.downloadShared({ ...context, now: () => 4_600_000 }, link).status, 404);
      link.set("file", "f2");
      assert.equal(handlers.downloadShared(context, link).status, 404);
    });

    test("only the owner shares, for at most a week", () => {
      assert.equal(handlers.share(context, "u2", "f1", 1).status, 404);
      assert.equal(handlers.share(context, "u1", "f1", 169).status, 400);
    });
findings:
  - path: src/links.ts
    quote: |2
        return new URLSearchParams({ file: fileId, expires: String(expiresAt), signature: sign(key, fileId) });
    category: security
    text: >-
      The signature covers only the file id, not the expiry. Whoever holds a link can edit expires and download the
      file for ever.
