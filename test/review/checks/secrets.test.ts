import { expect, it } from "vitest";
import { redactFile } from "../../../src/domain/redact.ts";
import { selectFiles } from "../../../src/review/plan/selection.ts";
import { githubToken, keyBody, marker, noise, privateKey, webToken } from "../../secrets/samples.ts";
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

const PASSWORD = `${noise(14)}7`;
const TOKEN = "3fa9c07b".repeat(5);
const AWS_KEY = `${noise(19, "a")}/${noise(19, "b")}7`;
const notebook = (...source) => JSON.stringify({ cells: [{ source }] }, null, 1);
const base64 = btoa(`deploy:${PASSWORD}`);

it.each([
  ["a.ipynb", notebook(`aws_secret_access_key = "${AWS_KEY}"\n`), AWS_KEY],
  ["b.ipynb", notebook(JSON.stringify({ SecretAccessKey: AWS_KEY })), AWS_KEY],
  ["a.json", JSON.stringify(`id:\nAKIA${noise(16).toUpperCase()}`), noise(16).toUpperCase()],
  ["b.json", JSON.stringify(`postgres://app:${PASSWORD}@db.shop.io`).replaceAll("/", "\\/"), PASSWORD],
  ["c.json", JSON.stringify(`secret_key='${AWS_KEY}'`).replaceAll("'", "\\u0027"), AWS_KEY],
  ["d.json", JSON.stringify(JSON.stringify(privateKey.join("\n"))), keyBody[1]],
  ["a.xml", `<run env="secret_key=&quot;${AWS_KEY}&quot;"/>`, AWS_KEY],
  [".pypirc", `[pypi]\nusername = ci\npassword = ${PASSWORD}\n`, PASSWORD],
  [".npmrc", `//npm.shop.io/:_password=${btoa(PASSWORD)}\r\n`, btoa(PASSWORD)],
  ["web/.npmrc", `_auth = ${base64}\n`, base64],
  [".yarnrc.yml", `npmAuthToken: "${PASSWORD}"\n`, PASSWORD],
  [".yarnrc.yml", `npmAuthIdent: ci:${PASSWORD}\n`, PASSWORD],
  ["bunfig.toml", `registry = { url = "https://npm.shop.io", token = "${PASSWORD}" }\n`, PASSWORD],
  ["NuGet.Config", `<add key="ClearTextPassword" value="${PASSWORD}" />`, PASSWORD],
  ["nuget.config", `<add key="https://nuget.shop.io" value="${PASSWORD}" />`, PASSWORD],
  [".m2/settings.xml", `<server>\n<password>${PASSWORD}</password>\n</server>`, PASSWORD],
  ["ci_settings.xml", `<name>Private-Token</name>\n<value>${PASSWORD}</value>`, PASSWORD],
  ["gradle.properties", `nexusUser=ci\nnexusPassword=${PASSWORD}\n`, PASSWORD],
  ["gradle.properties", `gradle.publish.key=${TOKEN}\n`, TOKEN],
  [".bundle/config", `BUNDLE_GEMS__SHOP__IO: "ci:${PASSWORD}"\n`, PASSWORD],
  [".gem/credentials", `:rubygems_api_key: ${TOKEN}\n`, TOKEN],
  [".cargo/credentials.toml", `[registry]\ntoken = "${PASSWORD}"\n`, PASSWORD],
  ["auth.json", JSON.stringify({ "http-basic": { "shop.io": { password: PASSWORD } } }), PASSWORD],
  ["auth.json", JSON.stringify({ "github-oauth": { "github.com": TOKEN } }, null, 2), TOKEN],
  [".docker/config.json", JSON.stringify({ auths: { "shop.io": { auth: base64 } } }), base64],
  ["ci/registry.json", JSON.stringify({ auths: { "shop.io": { auth: base64 } } }), base64],
  [".git-credentials", `https://ci:${PASSWORD}@git.shop.io\n`, PASSWORD],
  [".netrc", `machine shop.io login ci password ${PASSWORD}\n`, PASSWORD],
  [".pgpass", `db.shop.io:5432:shop:ci:${PASSWORD}\n`, PASSWORD],
  ["c.ipynb", notebook(`os.environ["AWS_SECRET_ACCESS_KEY"] = "${AWS_KEY}"\n`), AWS_KEY],
  ["d.ipynb", notebook(`spark.conf.set("fs.s3a.secret.key", "${AWS_KEY}")\n`), AWS_KEY],
  ["e.ipynb", notebook(`\u001b[32mAKIA${noise(16).toUpperCase()}\u001b[0m`), noise(16).toUpperCase()],
  ["a.py", `aws_secret_access_key: str = "${AWS_KEY}"`, AWS_KEY],
  ["Dockerfile", `ENV AWS_SECRET_ACCESS_KEY ${AWS_KEY}`, AWS_KEY],
  ["pod.yml", `- name: AWS_SECRET_ACCESS_KEY\n  value: ${AWS_KEY}`, AWS_KEY],
  ["A.java", `new Login("AKIA${noise(16).toUpperCase()}", "${AWS_KEY}")`, AWS_KEY],
  [".pypirc", "password = Sonnenblume\n", "Sonnenblume"],
  [".pypirc.bak", `password = ${PASSWORD}\n`, PASSWORD],
  ["ci/netrc", `machine shop.io password ${PASSWORD} login ci\n`, PASSWORD],
  [".env", `DB_PASSWORD=${PASSWORD}\nCA="${marker("BEGIN", "CERTIFICATE")}"\n`, PASSWORD],
  ["requirements.txt", `--index-url https://ci@shop.io:${PASSWORD}@pypi.shop.io/simple\n`, PASSWORD],
  [".yarnrc", `"//npm.shop.io/:_authToken" "${PASSWORD}"\n`, PASSWORD],
  ["NuGet.Config", `<add value="${PASSWORD}" key="ClearTextPassword" />`, PASSWORD],
  ["gradle.properties", `nexusPass=${PASSWORD}\n`, PASSWORD],
  ...["$", "%", "#"].map((sign) => ["gradle.properties", `nexusPassword=${sign}${PASSWORD}\n`, sign + PASSWORD]),
  ["build.gradle", `credentials {\n  password "${PASSWORD}"\n}\n`, PASSWORD],
  ["build.sbt", `credentials += Credentials("Nexus", "shop.io", "ci", "${PASSWORD}")\n`, PASSWORD],
  [".condarc", `- https://conda.shop.io/t/ab-3fa9c07b${"-3fa9".repeat(4)}c07b3fa9/shop\n`, "3fa9c07b-3fa9"],
  ["messages/credentials.json", JSON.stringify({ password: PASSWORD }), PASSWORD],
  ["de/credentials.json", JSON.stringify({ password: PASSWORD }), PASSWORD],
])("blocks on the secret in %s, and no reviewer is shown it (%#)", async (path, text, secret) => {
  expect(await levelsOf("secrets", {}, { [path]: text })).toBe("block");
  const { files } = await selectFiles(scenario({}, { [path]: text }));
  expect(JSON.stringify(files.map(({ file }) => redactFile(file)))).not.toContain(secret.slice(0, 12));
});

const GOOGLE_KEY = `AIza${noise(35)}`;
const KEY_ID = `AKIA${noise(16).toUpperCase()}`;

it.each([
  ["locales/de/credentials.json", "", '{"password": "Passwort"}'],
  ["public/lang/nl/auth.json", "", '{"password": "wachtwoord"}'],
  ["credentials.es.yml", "flag", "password: Contraseña\ntoken: introduzca su código\n"],
  ["locales/de/credentials.json", "block", CODE],
  ["app/google-services.json", "flag", `{"current_key": "${GOOGLE_KEY}"}`],
  ["GoogleService-Info.plist", "flag", `<string>${GOOGLE_KEY}</string>`],
  ["src/app.ts", "flag", `start({\n apiKey: "${GOOGLE_KEY}",\n authDomain: "shop.io" });`],
  ["src/model.ts", "block", `const key = "${GOOGLE_KEY}";`],
  [".env", "flag", `VITE_API_KEY=${GOOGLE_KEY}\nSUPABASE_ANON_KEY=${webToken}\nSTRIPE_KEY=pk_live_${noise(24)}\n`],
  [".env", "block flag", `VITE_API_KEY=${GOOGLE_KEY}\nDB_PASSWORD=${PASSWORD}\n`],
  ["README.md", "flag", `https://s3.shop.io/a?X-Amz-Credential=${KEY_ID}%2F2026&X-Amz-Signature=${TOKEN}`],
  ["a.html", "flag", `<a href="https://s3.shop.io/a?Expires=1&amp;AWSAccessKeyId=${KEY_ID}">`],
  ["README.md", "flag", `https://shop.blob.core.windows.net/a?sv=2024&sig=${noise(43)}%3D`],
  ["a.cs", "block", `"BlobEndpoint=https://shop.io;SharedAccessSignature=sv=2024&sig=${noise(43)}%3D"`],
  ["k8s/secret-refs.yaml", "flag", "secretKeyRef:\n  key: api-token\n"],
  [".npmrc", "", "always-auth=true\n//npm.shop.io/:_authToken=$NPM_TOKEN\n"],
  ["settings.xml", "", "<password>$\u007benv.PASSWORD}</password>\n<privateKey>/home/ci/.ssh/id_rsa</privateKey>"],
  ["nuget.config", "", '<add key="ClearTextPassword" value="%TOKEN%" />\n<add key="feed" value="https://shop.io" />'],
  ["gradle.properties", "", "aPassword=$NEXUS3_PASS\nbPassword=%nexus3pass%\ncToken=$env:token2\ndToken=$(vault2)\n"],
  ["gradle.properties", "", "sonar.projectKey=shop_api\nstorePassword=android\ntokenVersion=1.12.30\nnexusPassword=\n"],
  ["assets/nl/auth.json", "flag", '{"password": "wachtwoord", "token": "API-Token"}'],
  ["credentials_fi.properties", "flag", "password=salasana\n"],
  ["secrets.yml", "flag", "token: !vault |\nitems:\n- key: clientSecret\n"],
  [".env", "flag", "AUTH=enabled\nCACHE_KEY=shop_v1\nSORT_KEY=created_at\n"],
  ["src/env.ts", "flag", `apiKey: "${GOOGLE_KEY}",\nappId: "1:481516:web:3fa9"`],
  ["README.md", "flag", `https://oauth2:${"access_token"}@git.shop.io`],
  ["pom.xml", "", "<token>version</token>"],
  ["composer.json", "", '{"require": {"shop/csrf-token": "^1.2 || ^2.0", "shop/password": "dev-main"}}'],
  ["build.gradle", "", 'password = findProperty("nexus2")\nstorePassword "android"\npassword "$token2"\n'],
])("%s gives '%s' for what may be public or no secret (%#)", async (path, level, text) => {
  expect(await levelsOf("secrets", {}, { [path]: text })).toBe(level);
});

it.each([
  ["a.ts", CODE],
  [".env", `DB_PASSWORD=${PASSWORD}\n`],
])("only flags a secret in %s whose line gets another ending", async (path, text) => {
  expect(await levelsOf("secrets", { [path]: text }, { [path]: text.replace("\n", "\r\n") })).toBe("flag");
});

it("does not block on a password that a secret file already held", async () => {
  const old = `DB_PASSWORD=${PASSWORD}\n`;
  expect(await levelsOf("secrets", { ".env": old }, { ".env": `${old}PORT=80\n` })).toBe("flag");
});
