// A postgres:// URL and the PG variables, read as libpq reads them. See "Parameter Key Words" in PostgreSQL's manual.
import { unescape as percentDecoded } from "node:querystring";
import { ItsyError } from "../../base/errors.ts";
import type { ServerAddress } from "../address.ts";

/** Each parameter, and the variable that gives its default. */
const VARIABLES = {
  host: "PGHOST",
  hostaddr: "PGHOSTADDR",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  options: "PGOPTIONS",
  application_name: "PGAPPNAME",
  connect_timeout: "PGCONNECT_TIMEOUT",
  target_session_attrs: "PGTARGETSESSIONATTRS",
  channel_binding: "PGCHANNELBINDING",
  sslmode: "PGSSLMODE",
  sslnegotiation: "PGSSLNEGOTIATION",
  sslrootcert: "PGSSLROOTCERT",
  sslcrl: "PGSSLCRL",
  sslcrldir: "PGSSLCRLDIR",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslpassword: null,
  sslcertmode: "PGSSLCERTMODE",
  sslsni: "PGSSLSNI",
  ssl_min_protocol_version: "PGSSLMINPROTOCOLVERSION",
  ssl_max_protocol_version: "PGSSLMAXPROTOCOLVERSION",
  gssencmode: "PGGSSENCMODE",
  require_auth: "PGREQUIREAUTH",
  requirepeer: "PGREQUIREPEER",
};
const TLS_VERSIONS = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"] as const;
/** The values that itsy can honour. Another is refused, as to ignore it would give less safety than was asked for. */
const CHOICES = {
  target_session_attrs: ["any", "read-write", "read-only", "primary", "standby", "prefer-standby"],
  channel_binding: ["disable", "prefer", "require"],
  sslmode: ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"],
  sslnegotiation: ["postgres", "direct"],
  sslcertmode: ["disable", "allow"],
  sslsni: ["1"],
  ssl_min_protocol_version: TLS_VERSIONS,
  ssl_max_protocol_version: TLS_VERSIONS,
  gssencmode: ["disable", "prefer"],
  require_auth: [],
  requirepeer: [],
} as const;
/** These only tune a connection, and itsy has its own settings for that. */
const IGNORED =
  /^(?:keepalives(?:_idle|_interval|_count)?|tcp_user_timeout|load_balance_hosts|client_encoding|sslcompression|fallback_application_name)$/;

type Name = keyof typeof VARIABLES;
type Given = { [Key in Name]?: Key extends keyof typeof CHOICES ? (typeof CHOICES)[Key][number] : string };

export interface Endpoint {
  /** A name, an address, or the folder of a Unix socket. A certificate is checked against it. */
  host: string;
  /** Where to connect, which differs from `host` only with `hostaddr`. */
  address: string;
  port: number;
}

export interface ConnectionParameters extends Given {
  sslmode: (typeof CHOICES.sslmode)[number];
  /** In the order that they are tried. */
  endpoints: Endpoint[];
}

export function parametersOf(address: ServerAddress, environment: NodeJS.ProcessEnv): ConnectionParameters {
  const refuse = (problem: string): never => {
    throw new ItsyError("usage", `${address.label}: ${problem}`);
  };
  const inUrl = parametersIn(address);
  const unknown = Object.keys(inUrl).find((name) => !Object.hasOwn(VARIABLES, name) && !IGNORED.test(name));
  // After a bare & in a password, the rest of the password would pass for a name.
  if (unknown !== undefined && /[?&](?:ssl)?password=/.test(address.url.search))
    refuse("its URL has a parameter that itsy does not know; in a password, write & as %26");
  if (unknown !== undefined) refuse(`its URL has the parameter "${unknown}", which itsy does not know; take it out`);

  const given: Given = Object.fromEntries(
    Object.entries(VARIABLES).map(([name, variable]) => [
      name,
      inUrl[name] || (variable && environment[variable]) || undefined,
    ]),
  );
  for (const [name, choices] of Object.entries(CHOICES) as [Name, readonly string[]][]) {
    const value = given[name];
    if (value === undefined || choices.includes(value)) continue;
    const cure = choices.length > 0 ? `give one of ${choices.join(", ")}` : "take it out";
    refuse(`itsy does not take ${inUrl[name] ? name : VARIABLES[name]}=${value}; ${cure}`);
  }

  const isSystemRoot = given.sslrootcert === "system";
  const usualMode = environment.PGREQUIRESSL === "1" ? "require" : "prefer";
  const sslmode = given.sslmode ?? (isSystemRoot ? "verify-full" : usualMode);
  if (isSystemRoot && sslmode !== "verify-full")
    refuse("anyone can get a certificate that sslrootcert=system trusts; give sslmode=verify-full with it");
  if (given.sslnegotiation === "direct" && ["disable", "allow", "prefer"].includes(sslmode))
    refuse("sslnegotiation=direct needs sslmode=require, verify-ca or verify-full");
  return { ...given, sslmode, endpoints: endpointsOf(given, refuse) };
}

function parametersIn({ url, hosts }: ServerAddress): Record<string, string> {
  const parts = hosts.map((host) => /^\[?(.*?)\]?(?::(\d*))?$/.exec(host) ?? []);
  const found: Record<string, string> = {
    host: parts.map(([, name]) => percentDecoded(name)).join(),
    port: parts.map(([, , port]) => port).join(),
    user: percentDecoded(url.username),
    password: percentDecoded(url.password),
    dbname: percentDecoded(url.pathname.slice(1)),
  };
  for (const [name, value] of url.searchParams) {
    // libpq takes JDBC's way to ask for TLS, and its own old one.
    if (name === "ssl" && value === "true") found.sslmode = "require";
    else if (name === "requiressl") found.sslmode = value === "1" ? "require" : "prefer";
    else found[name] = value;
  }
  return found;
}

function endpointsOf({ host, hostaddr, port = "" }: Given, refuse: (problem: string) => never): Endpoint[] {
  const [hosts, addresses, ports] = [host?.split(","), hostaddr?.split(","), port.split(",")];
  const list = hosts ?? addresses ?? [""];
  if ((addresses ?? list).length !== list.length || ![1, list.length].includes(ports.length))
    refuse("give one port for all hosts or one for each, and with hostaddr an address for each");
  if (!ports.every((one) => /^\d*$/.test(one) && Number(one) < 2 ** 16)) refuse("a port is a number up to 65535");
  return list.map((name, i) => ({
    host: name || "localhost",
    address: addresses?.[i] || name || "localhost",
    port: Number(ports[i] ?? ports[0]) || 5432,
  }));
}
