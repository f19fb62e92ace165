import { generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from "node:crypto";

const ECDSA_WITH_SHA256 = sequence(oid("2a8648ce3d040302"));
const AUTHORITY = "Sandbox authority";

/** A new private certificate authority. Node cannot make certificates, so their DER is written here. */
export function createAuthority() {
  const [own, server] = [0, 1].map(() => generateKeyPairSync("ec", { namedCurve: "P-256" }));
  const isAuthority = extension("551d13", sequence(der(0x01, Buffer.of(0xff))));
  return {
    certificate: issue(AUTHORITY, own.publicKey, isAuthority, own.privateKey),
    /** A server's key and certificate, for one host name. */
    issue(host: string) {
      const names = extension("551d11", sequence(der(0x82, Buffer.from(host))));
      const key = server.privateKey.export({ type: "pkcs8", format: "pem" });
      return { key, cert: issue(host, server.publicKey, names, own.privateKey) };
    },
  };
}

function issue(subject: string, key: KeyObject, extensions: Buffer, signer: KeyObject): string {
  const name = (text: string) => sequence(der(0x31, sequence(oid("550403"), der(0x0c, Buffer.from(text)))));
  const content = sequence(
    der(0xa0, der(0x02, Buffer.of(2))),
    der(0x02, Buffer.of(1), randomBytes(8)),
    ECDSA_WITH_SHA256,
    name(AUTHORITY),
    sequence(der(0x17, Buffer.from("200101000000Z")), der(0x18, Buffer.from("99991231235959Z"))),
    name(subject),
    key.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(extensions)),
  );
  const signature = der(0x03, Buffer.of(0), sign("sha256", content, signer));
  return new X509Certificate(sequence(content, ECDSA_WITH_SHA256, signature)).toString();
}

function extension(id: string, value: Buffer): Buffer {
  return sequence(oid(id), der(0x04, value));
}

function oid(hex: string): Buffer {
  return der(0x06, Buffer.from(hex, "hex"));
}

function sequence(...parts: Buffer[]): Buffer {
  return der(0x30, ...parts);
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.of(tag, ...size), content]);
}
