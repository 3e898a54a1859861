// A PostgreSQL and an OpenSearch on loopback, with all their files in one folder. Any process that knows the folder can
// stop and start them. The benchmark uses them too, so this is JavaScript.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import selfsigned from "selfsigned";
import { freePort } from "./free-port.js";

const PASSWORD = "t3a/p@ss:word";
const DEADLINE_MS = 300_000;
/** Neither server runs as root. */
export const USER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

function find(program, folders, advice) {
  const folder = [...process.env.PATH.split(delimiter), ...folders].find((one) => fs.existsSync(join(one, program)));
  if (!folder) throw new Error(`${program} was not found; ${advice}`);
  return fs.realpathSync(join(folder, program));
}

/** It is looked for beside `initdb`, as Debian's clients on PATH are links to one wrapper. */
export function postgresProgram(name) {
  const debian = fs.existsSync("/usr/lib/postgresql") ? fs.readdirSync("/usr/lib/postgresql") : [];
  const folders = debian.map((version) => `/usr/lib/postgresql/${version}/bin`);
  return resolve(find("initdb", folders, "install Debian's postgresql"), "..", name);
}

export class Engines {
  constructor(folder) {
    this.folder = folder;
    this.ports = JSON.parse(fs.readFileSync(join(folder, "ports.json"), "utf8"));
    this.password = PASSWORD;
    this.opensearch = `http://127.0.0.1:${this.ports.http}`;
    this.certificate = join(folder, "server.crt");
    this.key = join(folder, "server.key");
  }

  /** Without `fsync`, PostgreSQL still survives its own crash, and does not flush every test's database to recover. */
  static async start({ heap = "768m", fsync = true } = {}) {
    const folder = fs.mkdtempSync(join(tmpdir(), "itsy-engines-"));
    const ports = { postgres: await freePort(), http: await freePort(), transport: await freePort() };
    fs.writeFileSync(join(folder, "ports.json"), JSON.stringify(ports));
    const engines = new Engines(folder);
    try {
      await engines.#configure(heap, fsync);
      await Promise.all([engines.startOpenSearch(), engines.startPostgres()]);
    } catch (error) {
      await engines.remove();
      throw error;
    }
    return engines;
  }

  postgres(database = "postgres") {
    return `postgres://itsy:${encodeURIComponent(PASSWORD)}@127.0.0.1:${this.ports.postgres}/${database}`;
  }

  async query(url, text, values = []) {
    const client = new pg.Client(url);
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  }

  /** The URL of a new, empty database. */
  async newDatabase() {
    const name = `test_${Math.random().toString(36).slice(2)}`;
    await this.query(this.postgres(), `CREATE DATABASE ${name}`);
    return this.postgres(name);
  }

  /** Deletes a database's indexes, which would slow every later start of OpenSearch. */
  async dropIndexes(url) {
    const [row] = await this.query(url, "SELECT name FROM itsy.search_index").catch(() => []);
    if (row) await fetch(`${this.opensearch}/${row.name}-*`, { method: "DELETE" });
  }

  startPostgres() {
    return this.#control("start", `--timeout=${DEADLINE_MS / 1000}`, "--log", join(this.folder, "postgres.log"));
  }

  /** `immediate` is a crash, from which it has to recover. */
  stopPostgres(mode = "fast") {
    return this.#control("stop", "--mode", mode);
  }

  async startOpenSearch() {
    const program = find("opensearch", [], "install conda-forge's opensearch, and put its bin folder on PATH");
    const condaJava = resolve(program, "../../../../lib/jvm");
    const env = {
      PATH: process.env.PATH,
      JAVA_HOME: fs.existsSync(condaJava) ? condaJava : process.env.JAVA_HOME,
      OPENSEARCH_HOME: join(this.folder, "opensearch"),
      OPENSEARCH_TMPDIR: join(this.folder, "opensearch/tmp"),
    };
    if (!fs.existsSync(join(env.OPENSEARCH_HOME, "lib"))) this.#copyOpenSearch(resolve(program, "../.."));
    const log = join(this.folder, "opensearch.log");
    const output = fs.openSync(log, "a");
    const child = spawn(program, [], { ...USER, env, cwd: this.folder, stdio: ["ignore", output, output] });
    child.unref();
    fs.writeFileSync(join(this.folder, "opensearch.pid"), String(child.pid));
    const health = `${this.opensearch}/_cluster/health?wait_for_status=yellow&wait_for_no_initializing_shards=true`;
    const signal = AbortSignal.timeout(DEADLINE_MS);
    while (!(await fetch(health, { signal }).catch(() => null))?.ok) {
      if (child.exitCode !== null || signal.aborted)
        throw new Error(`OpenSearch did not start: ${fs.readFileSync(log, "utf8").slice(-3000)}`);
      await sleep(200);
    }
  }

  async stopOpenSearch(signal = "SIGTERM") {
    const path = join(this.folder, "opensearch.pid");
    const pid = Number(fs.readFileSync(path, "utf8"));
    fs.rmSync(path);
    process.kill(pid, signal);
    // One whose parent is another process stays as a zombie until that has heard of it.
    const isRunning = () => fs.existsSync(`/proc/${pid}/cwd`);
    for (const deadline = Date.now() + DEADLINE_MS; isRunning(); await sleep(100))
      if (Date.now() > deadline) throw new Error("OpenSearch did not stop");
  }

  async remove() {
    await Promise.allSettled([this.stopOpenSearch("SIGKILL"), this.stopPostgres("immediate")]);
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  async #control(...args) {
    const child = spawn(postgresProgram("pg_ctl"), ["--wait", "--pgdata", join(this.folder, "postgres"), ...args], {
      ...USER,
      cwd: this.folder,
      stdio: "ignore",
    });
    const [status] = await once(child, "exit");
    if (status !== 0) throw new Error(`pg_ctl ${args[0]} ended with ${status}; see ${this.folder}/postgres.log`);
  }

  async #configure(heap, fsync) {
    const { folder, ports } = this;
    const altNames = [
      { type: 7, ip: "127.0.0.1" },
      { type: 2, value: "localhost" },
    ];
    const tls = await selfsigned.generate([{ name: "commonName", value: "localhost" }], {
      extensions: [{ name: "subjectAltName", altNames }],
    });
    fs.writeFileSync(this.certificate, tls.cert);
    fs.writeFileSync(this.key, tls.private, { mode: 0o600 });
    fs.writeFileSync(join(folder, "password"), PASSWORD);
    for (const name of ["config/jvm.options.d", "logs", "plugins", "tmp"])
      fs.mkdirSync(join(folder, "opensearch", name), { recursive: true });
    fs.writeFileSync(join(folder, "opensearch/config/jvm.options.d/heap.options"), `-Xms${heap}\n-Xmx${heap}\n`);
    const settings = {
      "discovery.type": "single-node",
      "network.host": "127.0.0.1",
      "http.port": ports.http,
      "transport.port": ports.transport,
      "cluster.routing.allocation.disk.threshold_enabled": false,
    };
    const lines = Object.entries(settings).map(([name, value]) => `${name}: ${value}\n`);
    fs.writeFileSync(join(folder, "opensearch/config/opensearch.yml"), lines.join(""));
    this.#handOver();

    const flags = [
      "--username=itsy",
      "--pwfile=password",
      "--auth=scram-sha-256",
      "--encoding=UTF8",
      "--no-locale",
      "--no-sync",
    ];
    execFileSync(postgresProgram("initdb"), [...flags, "postgres"], { ...USER, cwd: folder, stdio: "pipe" });
    fs.appendFileSync(
      join(folder, "postgres/postgresql.conf"),
      `listen_addresses = '127.0.0.1'\nport = ${ports.postgres}\nunix_socket_directories = ''\nfsync = ${fsync}\n` +
        `ssl = on\nssl_cert_file = '${this.certificate}'\nssl_key_file = '${this.key}'\n`,
    );
  }

  /** OpenSearch writes to its home, which may be another user's. Its code is linked to, and not copied. */
  #copyOpenSearch(installed) {
    const home = join(this.folder, "opensearch");
    fs.cpSync(join(installed, "config"), join(home, "config"), { recursive: true, force: false });
    this.#handOver();
    for (const name of ["agent", "bin", "lib", "modules"]) fs.symlinkSync(join(installed, name), join(home, name));
    if (fs.existsSync(join(installed, "plugins")))
      fs.cpSync(join(installed, "plugins"), join(home, "plugins"), { recursive: true });
  }

  #handOver() {
    if (USER.uid) execFileSync("chown", ["-R", `${USER.uid}:${USER.gid}`, this.folder]);
  }
}
