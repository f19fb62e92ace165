import { createHash } from "node:crypto";

/** Text that looks random and is the same on every run. */
export function noise(length, seed = "") {
  let text = "";
  while (text.length < length)
    text += createHash("sha512").update(`${seed}${text}`).digest("base64").replace(/\W/g, "");
  return text.slice(0, length);
}

export const githubToken = `gh${"p_"}${noise(36)}`;
export const keyBody = [noise(64, "a"), noise(64, "b"), noise(64, "c"), `${noise(10, "d")}==`];
export const marker = (edge, label = "RSA PRIVATE KEY") => `-----${edge} ${label}-----`;
export const privateKey = [marker("BEGIN"), ...keyBody, marker("END")];
export const webToken = `${btoa('{"alg":"HS256"}')}.${btoa('{"sub":"user-77"}').replaceAll("=", "")}.${noise(43)}`;
