import type { Writable } from "node:stream";
import { styleText } from "node:util";
import type { Deployment } from "../../config/deployment.ts";
import { makeSafe, quote } from "../../report/safe-text/exit.ts";
import { plain } from "../../report/safe-text/text.ts";
import { hideKnown } from "../../secrets/redact.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

const MAX_WIDTH = 110;
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** One output stream. Whatever we did not write ourselves passes `clean` before it is painted and printed. */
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

  /** No terminal escape, pipeline command, hidden character or secret. */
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

  /** Indented, and at a terminal folded between words. On a pipe a sentence stays on one line, for grep. */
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

  /** One line of any text. */
  say(text: string): void {
    this.print(this.cleanLine(text));
  }

  markdown(text: string): void {
    this.print(makeSafe(text, this.#secrets));
  }

  /** What a terminal or a pipeline would act on is escaped, so a parser still reads it back exactly. */
  json(data: unknown): void {
    const hide = (_: string, value: unknown) => (typeof value === "string" ? hideKnown(value, this.#secrets) : value);
    this.print(JSON.stringify(data, hide, 2).replace(JSON_STRING, (text) => quote(JSON.parse(text))));
  }
}

export type Screen = Writable & { isTTY?: boolean; columns?: number; rows?: number };
