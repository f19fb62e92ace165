import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import type { Sql, SqlValue } from "../../ports/sql.ts";
import type { Store } from "../../ports/store.ts";
import { openSqlite } from "../sqlite.ts";
import { UsageError } from "../usage-error.ts";

/** The version of the tables below, kept in SQLite's `user_version`. Each object's rows have a version of their own. */
const FORMAT = 1;
const TABLES = [
  "rows (object TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (object, key))",
  "alarms (object TEXT PRIMARY KEY, at INTEGER NOT NULL)",
];
/** A commit is on the disk when it returns, and what is deleted is overwritten, because checkpoints hold source code. */
const PRAGMAS = ["synchronous = FULL", "secure_delete = ON", "busy_timeout = 5000"];
const LAST_CHARACTER = "\u{10FFFF}";

type SqliteFile = ReturnType<typeof openSqlite>;

interface Row {
  key: string;
  /** JSON. */
  value: string;
}

/**
 * The server's SQLite file. As in a Durable Object, writes with no `await` between them are one transaction. After a
 * write has failed it refuses all others, because the jobs in memory no longer match the file.
 */
export class Storage {
  readonly path: string;
  /** For the history's tables, which have their own transactions. Its failure does not stop reviews. */
  readonly sql: Sql = {
    run: (statement, ...values) => {
      this.commit();
      return this.#file.run(statement, ...values);
    },
    transaction: (work) => {
      this.commit();
      return this.#file.transaction(work);
    },
  };
  readonly #file: SqliteFile;
  readonly #lock: Database.Database;
  readonly #onFailure: (error: Error) => void;
  #refusal: Error | null = null;
  #isWriting = false;

  constructor(folder: string, onFailure: (error: Error) => void) {
    this.path = join(folder, "mergejury.db");
    this.#onFailure = onFailure;
    this.#lock = lock(folder, this.path);
    try {
      this.#file = open(this.path);
    } catch (error) {
      this.#lock.close();
      throw error;
    }
  }

  /** The rows of one merge request, one repository or the ledger. */
  store(object: string): Store {
    return {
      get: (key) => {
        const [row] = this.#read<Row>("SELECT value FROM rows WHERE object = ? AND key = ?", object, key);
        return row && JSON.parse(row.value);
      },
      put: (key, value) => this.#write("REPLACE INTO rows VALUES (?, ?, ?)", object, key, JSON.stringify(value)),
      delete: (key) => this.#write("DELETE FROM rows WHERE object = ? AND key = ?", object, key),
      list: ({ prefix }) => {
        const query = "SELECT key, value FROM rows WHERE object = ? AND key >= ? AND key < ? ORDER BY key";
        const rows = this.#read<Row>(query, object, prefix, prefix + LAST_CHARACTER);
        return rows.map(({ key, value }) => [key, JSON.parse(value)]);
      },
    };
  }

  alarms(): { object: string; at: number }[] {
    return this.#read("SELECT object, at FROM alarms ORDER BY at");
  }

  setAlarm(object: string, at: number): void {
    this.#write("REPLACE INTO alarms VALUES (?, ?)", object, at);
  }

  deleteAll(object: string): void {
    for (const table of ["rows", "alarms"]) this.#write(`DELETE FROM ${table} WHERE object = ?`, object);
  }

  /** Returns when all writes so far are on the disk, and throws if any is not. */
  commit(): void {
    this.#orFail(() => {
      if (this.#isWriting) this.#file.run("COMMIT");
      this.#isWriting = false;
    });
  }

  /** Moves the write-ahead log into the file, so that a copy of the file alone is whole. */
  close(): void {
    try {
      if (this.#refusal) return;
      this.commit();
      this.#file.run("PRAGMA wal_checkpoint(TRUNCATE)");
    } finally {
      this.#refusal ??= new Error("The server has stopped.");
      this.#file.close();
      this.#lock.close();
    }
  }

  #read<Found>(query: string, ...values: SqlValue[]): Found[] {
    return this.#orFail(() => this.#file.run<Found>(query, ...values));
  }

  #write(query: string, ...values: SqlValue[]): void {
    this.#orFail(() => {
      if (!this.#isWriting) {
        this.#file.run("BEGIN IMMEDIATE");
        this.#isWriting = true;
        // `onFailure` reports a commit that fails.
        Promise.resolve()
          .then(() => this.commit())
          .catch(() => undefined);
      }
      this.#file.run(query, ...values);
    });
  }

  #orFail<Value>(use: () => Value): Value {
    if (this.#refusal) throw this.#refusal;
    try {
      return use();
    } catch (error) {
      this.#refusal = new UsageError(
        `${this.path} could not be used (${(error as Error).message}). Check its disk and close any program that writes to it, then start again.`,
      );
      this.#onFailure(this.#refusal);
      throw this.#refusal;
    }
  }
}

/**
 * Holds an exclusive transaction on an empty file. The operating system ends that with the process, however it dies.
 * The data is not locked, so that it can be backed up while the server runs.
 */
function lock(folder: string, dataPath: string): Database.Database {
  const path = join(folder, "mergejury.lock");
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const file of [path, dataPath]) createPrivate(file);
    const database = new Database(path);
    database.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return database;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new UsageError(
      code === "SQLITE_BUSY"
        ? `Another mergejury serve is using ${folder}. Stop it, or give this one another --data.`
        : `--data ${folder} cannot be used (${code ?? message}). Name a folder that this user may write to.`,
    );
  }
}

/** A file that exists is not opened, because closing it would drop this process's locks on it. */
function createPrivate(path: string): void {
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

function open(path: string): SqliteFile {
  try {
    const file = openSqlite(path);
    for (const pragma of PRAGMAS) file.run(`PRAGMA ${pragma}`);
    const format = Number(file.run("PRAGMA user_version")[0]?.user_version);
    if (format > FORMAT) {
      throw new UsageError(`${path} is of format ${format}. Install the later release again, or restore a backup.`);
    }
    file.transaction(() => {
      for (const table of TABLES) file.run(`CREATE TABLE IF NOT EXISTS ${table}`);
      // It is written at every start, which shows whether the file can be written.
      file.run(`PRAGMA user_version = ${FORMAT}`);
    });
    return file;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(
      `${path} cannot be opened (${(error as Error).message}). Check its owner and its disk. If it is damaged, restore a backup or move it away.`,
    );
  }
}
