import type { HostUnderTest } from "../sandbox/hosts.ts";
import { reported, type StageOptions, stage } from "./stage.ts";

export const filler = (name: string, length = 12) =>
  Array.from({ length }, (_, index) => `export const ${name}${index} = ${index};\n`).join("");

/** A file with three faults, on lines 1, 14 and 27, unless they are given other code. */
export const cart = ({ total = "price - quantity", discount = "price * percent", tax = "price * 19", top = "" }) =>
  `${top}export const total = (price, quantity) => ${total};\n${filler("a")}` +
  `export const discount = (price, percent) => ${discount};\n${filler("b")}` +
  `export const tax = (price) => ${tax};\n`;

const fault = (evidence: string, title: string, severity: string) =>
  reported("src/cart.js", evidence, { title, severity });
export const total = fault("price - quantity", "The total subtracts the quantity", "CRITICAL");
export const discount = fault("price * percent", "The discount is a hundred times too large", "IMPORTANT");
export const tax = fault("price * 19", "The tax rate is not divided by 100", "CRITICAL");

export interface ShopOptions extends Partial<StageOptions> {
  /** `.mergejury.yml` on the target branch. */
  settings?: string;
}

/** A merge request that adds the cart, in which the model will find these. Nothing has been delivered yet. */
export async function shop(host: HostUnderTest, findings: unknown[] = [], options: ShopOptions = {}) {
  const { settings, base, head = { "src/cart.js": cart({}) }, ...rest } = options;
  const files = { "README.md": "# Shop\n", ...(settings && { ".mergejury.yml": settings }), ...base };
  const on = await stage(host, { ...rest, base: files, head });
  on.script.findings = findings;
  return on;
}

/** The same, once it has been opened. */
export async function openedShop(...args: Parameters<typeof shop>) {
  const on = await shop(...args);
  await on.send(on.mergeRequest.opened);
  return on;
}

export type Shop = Awaited<ReturnType<typeof shop>>;

/** Holds the next review's main reviewer until `release` is called. */
export function holdReviewer({ script }: Shop) {
  const held = { started: null as Promise<void>, release: () => {} };
  const released = new Promise<void>((resolve) => {
    held.release = resolve;
  });
  held.started = new Promise((start) => {
    script.answer = ({ role }) => {
      if (role !== "quick" && role !== "general") return undefined;
      script.answer = () => undefined;
      start();
      const strengths = [{ text: "It is short.", path: "src/cart.js", line: 1 }];
      const json = { findings: script.findings, strengths };
      return released.then(() => ({ json }));
    };
  });
  return held;
}

/** Makes this reviewer fail, until `script.answer` is set again. */
export function silence({ script }: Shop, reviewer: string) {
  script.answer = ({ role }) => (role === reviewer ? { text: "No.", stopReason: "refusal" } : undefined);
}
