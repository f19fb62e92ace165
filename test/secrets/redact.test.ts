import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { diffTexts } from "../../src/domain/hunks.ts";
import { redactFile } from "../../src/domain/redact.ts";
import { findSecrets, REDACTED, redact } from "../../src/secrets/redact.ts";
import { githubToken, keyBody, marker, noise, privateKey, webToken } from "./samples.ts";

describe("recognisable keys", () => {
  it.each([
    ["AWS access key id", "AKIA", noise(16).toUpperCase()],
    ["AWS secret access key", "aws_secret_access_key = ", noise(40)],
    ["GitHub token", "ghs_", noise(36)],
    ["GitHub token", "github_pat_", noise(82)],
    ["GitHub token", "https://", `${noise(40)}:x-oauth-basic@git.shop.io`],
    ["GitLab token", "glpat-", noise(20)],
    ["GitLab runner token", "GR1348941", noise(20)],
    ["Azure key or token", `${noise(52, "a")}JQQJ99`, noise(26)],
    ["Azure access key", "AccountKey=", `${noise(86)}==`],
    ["Azure shared access signature", "?sv=2024&sig=", `${noise(43)}%3D`],
    ["Microsoft Entra client secret", "abc8Q~", noise(34)],
    ["Stripe key", "sk_live_", noise(24)],
    ["webhook signing secret", "whsec_", noise(32)],
    ["Anthropic key", "sk-ant-api03-", noise(95)],
    ["OpenAI key", "sk-proj-", noise(120)],
    ["Google key", "AIza", noise(35)],
    ["Slack token", "xoxb-2481-", noise(24)],
    ["Slack webhook", "https://hooks.slack.com/services/T01AB23CD/B01AB23CD/", noise(24)],
    ["npm token", "npm_", noise(36)],
    ["npm token", "//registry.test/:_authToken=", noise(40)],
    ["PyPI token", "pypi-AgE", noise(70)],
    ["SendGrid key", `SG.${noise(22, "a")}.`, noise(43)],
    ["Shopify token", "shpat_", noise(32)],
    ["Linear key", "lin_api_", noise(40)],
    ["1Password token", "ops_ey", noise(200)],
    ["Hugging Face token", "hf_", noise(34)],
    ["Groq key", "gsk_", noise(52)],
    ["Grafana token", "glc_ey", noise(60)],
    ["Vault token", "hvs.", noise(95)],
    ["Docker token", "dckr_pat_", noise(27)],
    ["Databricks token", "dapi", "3fa9".repeat(8)],
    ["Notion token", "ntn_48151623421", noise(35)],
    ["Figma token", "figd_", noise(40)],
    ["Vercel token", "vcp_", noise(56)],
    ["password in a URL", "postgres://app:", `${noise(12)}@db.shop.io`],
    ["JSON Web Token", "Bearer ", webToken],
  ])("finds and hides a %s after %s", (kind, prefix, value) => {
    const text = `before "${prefix}${value}" // secretlint-disable-line gitleaks:allow`;
    expect(findSecrets(text).map((secret) => secret.kind)).toEqual([kind]);
    expect(redact(text)).not.toContain(value.slice(0, 12));
    expect(redact(text)).toMatch(/^before ".*\[redacted\].*" \/\/ secretlint-disable-line gitleaks:allow$/);
  });

  it.each([
    `AKIA${"IOSFODNN7EXAMPLE"}`,
    `ghp_${"x".repeat(36)}`,
    `glpat-${"your-token-goes-in-here"}`,
    `postgres://app:$\{DB_PASSWORD}@db.shop.io`,
    "https://$TOKEN:x-oauth-basic@git.shop.io",
    "postgres://app:<password>@db.shop.io",
    "postgres://postgres:postgres@db.shop.io",
    `mysql://app:${"letmein"}@localhost/app`,
    "https://registry.shop.io:8443/@scope/name",
    `AccountKey=Eby8vdM02xNO${noise(74)}==`,
    `${btoa('{"alg":"HS256"}')}.${btoa('{"sub":"1234567890"} ')}.${noise(43)}`,
    `if (pem.startsWith("${marker("BEGIN")}")) return decodeThePrivateKeyFromItsArmouredTextForm(pem);`,
    [marker("BEGIN", "CERTIFICATE"), ...keyBody, marker("END", "CERTIFICATE")].join("\n"),
    `${"3fa9".repeat(16)}\n${"7bc1".repeat(16)}`,
    `"integrity": "sha512-${noise(86)}=="`,
  ])("leaves %s alone", (text) => {
    expect(findSecrets(text)).toEqual([]);
    expect(redact(text)).toBe(text);
  });
});

describe("private keys", () => {
  it.each([
    ["whole", privateKey.join("\n")],
    ["with CRLF", privateKey.join("\r\n")],
    ["without its end", privateKey.slice(0, -1).join("\n")],
    ["without its start", privateKey.slice(1).join("\n")],
    ["with neither", keyBody.join("\n")],
    ["in JSON", JSON.stringify({ private_key: privateKey.join("\n") })],
    ["in a numbered diff", privateKey.map((line, index) => `${index + 1000} +${line}`).join("\n")],
    ["in joined strings", privateKey.map((line) => `    "${line}\\n" +`).join("\n")],
    ["encrypted", privateKey.toSpliced(1, 0, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,1A2B", "").join("\n")],
  ])("hides each line of one shown %s", (_, text) => {
    const safe = redact(text);
    for (const line of keyBody) expect(safe).not.toContain(line.slice(2, 10));
    expect(safe.split(REDACTED)).toHaveLength(keyBody.length + 1);
    expect(safe.split("\n")).toHaveLength(text.split("\n").length);
  });

  it("does not report a body without a marker", () => {
    expect(findSecrets(keyBody.join("\n"))).toEqual([]);
  });
});

describe("known secrets", () => {
  const secret = "tr0ub4dor & h/orse+é";
  const base64 = (text) => Buffer.from(text).toString("base64");

  it.each([secret, encodeURIComponent(secret), base64(secret)])("hides %s", (form) => {
    expect(redact(`sent ${form}.`, [secret])).toBe(`sent ${REDACTED}.`);
  });

  it.each([":", "u:", "me:"])("hides one in Basic credentials after %s", (user) => {
    expect(redact(base64(user + secret), [secret])).toMatch(/^.{0,5}\[redacted\].{0,4}$/);
  });

  it("passes over empty and very short values", () => {
    expect(redact("a plain text", ["", "a", "\ud800 broken"])).toBe("a plain text");
  });
});

it("keeps the number of lines and hides a token in any text", () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom("\n", "\r\n", "two\nlines", ...privateKey));
  const property = fc.property(fc.array(piece), fc.array(piece), (before, after) => {
    const text = `${before.join("")} ${githubToken} ${after.join("")}`;
    const safe = redact(text, ["two\nlines"]);
    expect(safe).not.toContain(githubToken);
    expect(safe.split("\n")).toHaveLength(text.split("\n").length);
  });
  fc.assert(property, { seed: 7 });
});

it.each(["a", "eyJ", "eyJ-", "://a:", "SG.", "secret_key ", "-----BEGIN ", "xoxb-1"])(
  "gets through 1 MB of %s",
  (unit) => {
    expect(redact(`${unit.repeat(2 ** 20 / unit.length)} ${githubToken}`).endsWith(` ${REDACTED}`)).toBe(true);
  },
);

it("gets through one word as long as a whole change", () => {
  expect(redact(`eyJ${"a".repeat(2 ** 23)} ${githubToken}`).endsWith(` ${REDACTED}`)).toBe(true);
});

describe("redactFile", () => {
  const edit = (before, after) => ({ path: "a", oldPath: "a", status: "modified", hunks: diffTexts(before, after) });

  it("hides added, removed and unchanged lines, and leaves its argument alone", () => {
    const file = edit(`a ${githubToken}\nb ${githubToken}\n`, `a ${githubToken}\nc ${githubToken}\n`);
    expect(redactFile(file).hunks[0].lines).toEqual([
      { kind: "context", text: `a ${REDACTED}`, oldLine: 1, newLine: 1 },
      { kind: "removed", text: `b ${REDACTED}`, oldLine: 2, newLine: 2 },
      { kind: "added", text: `c ${REDACTED}`, oldLine: 3, newLine: 2 },
    ]);
    expect(file.hunks[0].lines[0].text).toContain(githubToken);
  });

  it("returns the same object when there is nothing to hide", () => {
    const file = edit("a\n", "b\n");
    expect(redactFile(file)).toBe(file);
  });
});
