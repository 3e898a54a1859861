// The certificates of a connection, found as libpq finds them. See "SSL Support" in PostgreSQL's manual.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { type ConnectionOptions, checkServerIdentity, createSecureContext, type PeerCertificate } from "node:tls";
import { ItsyError, messageOf } from "../../base/errors.ts";
import type { ConnectionParameters } from "./parameters.ts";

/** Where Debian, Red Hat, SUSE, and Alpine and macOS keep the authorities that OpenSSL trusts. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** The files are read for each connection, so that a renewed certificate needs no restart. */
export function tlsOptionsFor(parameters: ConnectionParameters, host: string): ConnectionOptions {
  const { sslmode, sslrootcert } = parameters;
  const root = sslrootcert === "system" ? undefined : (sslrootcert ?? defaultFile("root.crt"));
  if (sslmode === "verify-ca" && root === undefined)
    throw new ItsyError("usage", "sslmode=verify-ca needs an authority; name its file with sslrootcert= in the URL");
  const isVerified = root !== undefined || sslmode === "verify-full";
  try {
    return {
      secureContext: createSecureContext({
        ...(isVerified && { ca: root ? readFileSync(root) : systemAuthorities(), crl: revocationLists(parameters) }),
        ...clientCertificate(parameters),
        minVersion: parameters.ssl_min_protocol_version,
        maxVersion: parameters.ssl_max_protocol_version,
      }),
      servername: isIP(host) ? undefined : host,
      rejectUnauthorized: isVerified,
      checkServerIdentity: (_, certificate) => (sslmode === "verify-full" ? checkName(host, certificate) : undefined),
    };
  } catch (error) {
    throw new ItsyError(
      "input",
      `the certificates for PostgreSQL cannot be used (${messageOf(error)}); check sslrootcert, sslcrl, sslcert, sslkey and sslpassword`,
    );
  }
}

/** The path of one of libpq's default files, if it is there. */
function defaultFile(name: string): string | undefined {
  try {
    const folder = process.env.APPDATA ? join(process.env.APPDATA, "postgresql") : join(homedir(), ".postgresql");
    return [join(folder, name)].find(existsSync);
  } catch {
    // A service's user may have no home.
    return undefined;
  }
}

/** Undefined, for Node's own list, on a system that keeps none in a file. */
function systemAuthorities(): Buffer[] | undefined {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS = "" } = process.env;
  const bundle = SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync);
  return bundle ? [bundle, ...[NODE_EXTRA_CA_CERTS].filter(existsSync)].map((file) => readFileSync(file)) : undefined;
}

/** Node reads only the first list in a text, and a chain needs one from each of its authorities. */
function revocationLists({ sslcrl, sslcrldir }: ConnectionParameters): string[] {
  const inFolder = sslcrldir ? readdirSync(sslcrldir).filter((name) => /\.r\d+$/.test(name)) : [];
  const files = sslcrldir
    ? [sslcrl, ...inFolder.map((name) => join(sslcrldir, name))]
    : [sslcrl ?? defaultFile("root.crl")];
  return files.flatMap((file) =>
    file ? readFileSync(file, "utf8").split(/(?<=-----END X509 CRL-----)(?=.*BEGIN)/s) : [],
  );
}

function clientCertificate({ sslcertmode, sslcert, sslkey, sslpassword }: ConnectionParameters): ConnectionOptions {
  const [certificate, key] = [sslcert ?? defaultFile("postgresql.crt"), sslkey ?? defaultFile("postgresql.key")];
  if (certificate === undefined || sslcertmode === "disable") return {};
  if (key === undefined) throw new Error(`${certificate} has no key`);
  return { cert: readFileSync(certificate), key: readFileSync(key), passphrase: sslpassword };
}

/** Unlike Node, libpq also takes an address that is written as a DNS name or as the common name. */
function checkName(host: string, certificate: PeerCertificate): Error | undefined {
  const names = certificate.subjectaltname?.split(", ") ?? [];
  const hasAddresses = names.some((name) => name.startsWith("IP Address:"));
  const isNamed = names.includes(`DNS:${host}`) || (!hasAddresses && certificate.subject?.CN === host);
  return isIP(host) && isNamed ? undefined : checkServerIdentity(host, certificate);
}
