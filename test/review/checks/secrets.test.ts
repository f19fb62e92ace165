import { expect, it } from "vitest";
import { githubToken, keyBody, marker, privateKey, webToken } from "../../secrets/samples.ts";
import { hitsOf, levelsOf, scenario } from "./scenario.ts";

const CODE = `const token = "${githubToken}";\n`;

it.each([
  ["src/a.ts", "block", CODE],
  ["README.md", "block", CODE],
  ["src/main/java/com/example/A.java", "block", CODE],
  ["src/a.ts", "", `const id = "AKIA${"IOSFODNN7EXAMPLE"}";\n`],
  ["src/a.ts", "flag", webToken],
  ["test/a.ts", "flag", CODE],
  ["examples/a.ts", "flag", CODE],
  [".env.production", "block", "DB_PASSWORD=hunter2-prod\r\n"],
  [".env", "flag", "PORT=3000\nAPI_KEY=\nTOKEN=$CI_TOKEN\n"],
  [".env.example", "", "DB_PASSWORD=hunter2-prod\n"],
  ["examples/.env", "flag", "DB_PASSWORD=hunter2-prod\n"],
  ["tls.pem", "block", privateKey.join("\n")],
  ["ca.pem", "flag", [marker("BEGIN", "CERTIFICATE"), ...keyBody].join("\n")],
  ["master.key", "block", "3fa9".repeat(8)],
  ["credentials.json", "block", '{"password": "hunter2-prod"}'],
  ["secrets.yml", "flag", "password: ENC[AES256_GCM,data:abc]\n"],
  ["src/secrets.ts", "", "export const password = readPassword();\n"],
])("%s gives '%s'", async (path, level, text) => {
  expect(await levelsOf("secrets", {}, { [path]: text })).toBe(level);
});

it("passes over removed and unchanged keys, and a deleted secret file", async () => {
  const before = { "a.ts": CODE, "b.ts": CODE, ".env": CODE };
  expect(await levelsOf("secrets", before, { "a.ts": "a\n", "b.ts": `${CODE}b\n`, ".env": null })).toBe("");
});

it("fires on a changed secret file", async () => {
  expect(await levelsOf("secrets", { ".env": "A=1\n" }, { ".env": "A=1\nSECRET=hunter2-prod\n" })).toBe("block");
});

it("searches ignored files", async () => {
  expect(await levelsOf("secrets", {}, { "a.ts": CODE }, { settings: { ignore: ["*.ts"] } })).toBe("block");
});

it("points at each key once and never shows it", async () => {
  const hits = await hitsOf(scenario({}, { "a.ts": `a\n\n${CODE}${privateKey.join("\n")}` }));
  expect(hits[0].spots).toEqual([3, 5].map((line) => ({ path: "a.ts", line })));
  for (const value of [githubToken, keyBody[0]]) expect(JSON.stringify(hits)).not.toContain(value.slice(4, 14));
});
