import type { Writable } from "node:stream";
import { styleText } from "node:util";
import type { Deployment } from "../../config/deployment.ts";
import { hideSecretsIn } from "../../node/environment.ts";
import { makeSafe, quote } from "../../report/safe-text/exit.ts";
import { plain } from "../../report/safe-text/text.ts";
import { hideKnown } from "../../secrets/redact.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

const MAX_WIDTH = 110;
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** One output stream. Text from a model, a host or a repository must pass `clean` before it is printed. */
export class Printer {
  readonly screen: Screen;
  /** Whether it takes colour and cursor movements. */
  readonly isRich: boolean;
  readonly #secrets: readonly string[];

  constructor(screen: Screen, { variables, secrets }: Deployment) {
    this.screen = screen;
    this.isRich = Boolean(screen.isTTY) && !variables.NO_COLOR && variables.TERM !== "dumb";
    this.#secrets = secrets;
  }

  /** Removes terminal escapes, pipeline commands, hidden characters and secrets. */
  clean(text: string): string {
    return hideKnown(plain(text), this.#secrets);
  }

  cleanLine(text: string): string {
    return this.clean(text).replace(/\s*\n\s*/g, " ");
  }

  /** A copy of plain data with every string cleaned. */
  cleanAll<Data>(data: Data): Data {
    return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === "string" ? this.clean(value) : value)));
  }

  paint(style: Style, text: string): string {
    return this.isRich && text ? styleText(style, text, { validateStream: false }) : text;
  }

  /** Indents the text, and wraps it at a terminal. On a pipe it is not wrapped, so that grep finds whole sentences. */
  indented(text: string, indent: number): string {
    const width = Math.max(20, Math.min(this.screen.columns || MAX_WIDTH, MAX_WIDTH) - indent - 1);
    const fold = new RegExp(`(?=.{${width + 1}})(.{1,${width}}|\\S+) +(?=\\S)|.+`, "g");
    const folded = this.screen.isTTY ? text.replace(fold, (all, row) => (row ? `${row}\n` : all)) : text;
    return folded.replace(/^(?=.)/gm, " ".repeat(indent));
  }

  /** For text that is already clean. */
  print(text = ""): void {
    this.screen.write(`${text}\n`);
  }

  /** Cleans the text and prints it as one line. */
  say(text: string): void {
    this.print(this.cleanLine(text));
  }

  markdown(text: string): void {
    this.print(makeSafe(text, this.#secrets));
  }

  /** Terminal escapes and pipeline commands are escaped and not removed, so a JSON parser gets the exact text. */
  json(data: unknown): void {
    this.print(
      JSON.stringify(hideSecretsIn(data, this.#secrets), null, 2).replace(JSON_STRING, (text) =>
        quote(JSON.parse(text)),
      ),
    );
  }
}

export type Screen = Writable & { isTTY?: boolean; columns?: number; rows?: number };
