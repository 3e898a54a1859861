// A PostgreSQL and an OpenSearch on loopback, with all their files in one folder. Any process that knows the folder can
// stop and start them. The benchmark uses them too, so this is JavaScript.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import selfsigned from "selfsigned";
import { freePort } from "./free-port.js";
import { OpenSearchNode } from "./opensearch-node.js";
import { DEADLINE_MS, handOver, postgresProgram, USER } from "./programs.js";

const PASSWORD = "t3a/p@ss:word";
/** Tests end before the optimising compiler has paid for itself, and a small heap needs no concurrent collector. */
const JAVA_FOR_TESTS = [
  "-XX:TieredStopAtLevel=1",
  "-XX:ReservedCodeCacheSize=160m",
  "-XX:-UseG1GC",
  "-XX:+UseSerialGC",
];

export class Engines {
  constructor(folder) {
    this.folder = folder;
    this.ports = JSON.parse(fs.readFileSync(join(folder, "ports.json"), "utf8"));
    this.password = PASSWORD;
    const { http, peers = [] } = this.ports;
    this.nodes = [
      new OpenSearchNode(join(folder, "opensearch"), http),
      ...peers.map((peer, i) => new OpenSearchNode(join(folder, `opensearch-${i + 1}`), peer.http)),
    ];
    this.opensearch = this.nodes[0].url;
    this.certificate = join(folder, "server.crt");
    this.key = join(folder, "server.key");
  }

  /**
   * `roles` has those of each node of OpenSearch, and the first node is elected. `forTests` tunes both servers for many
   * short jobs. PostgreSQL then still survives its own crash, but not the machine's.
   */
  static async start({
    heap = "768m",
    sharedBuffers = "128MB",
    forTests = false,
    roles = [["cluster_manager", "data", "ingest"]],
  } = {}) {
    const folder = fs.mkdtempSync(join(tmpdir(), "itsy-engines-"));
    const ports = new Set();
    while (ports.size < 1 + 2 * roles.length) ports.add(await freePort());
    const [postgres, ...rest] = ports;
    const [first, ...peers] = roles.map((_, i) => ({ http: rest[2 * i], transport: rest[2 * i + 1] }));
    fs.writeFileSync(join(folder, "ports.json"), JSON.stringify({ postgres, ...first, peers }));
    const engines = new Engines(folder);
    try {
      await engines.#installPostgres(sharedBuffers, forTests);
      engines.#installOpenSearch(roles, [`-Xms${heap}`, `-Xmx${heap}`, ...(forTests ? JAVA_FOR_TESTS : [])]);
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

  /** Autovacuum would go on visiting it. */
  async dropDatabase(url) {
    await this.query(this.postgres(), `DROP DATABASE IF EXISTS ${new URL(url).pathname.slice(1)} WITH (FORCE)`);
  }

  startPostgres() {
    return this.#control("start", `--timeout=${DEADLINE_MS / 1000}`, "--log", join(this.folder, "postgres.log"));
  }

  /** `immediate` is a crash, from which it has to recover. */
  stopPostgres(mode = "fast") {
    return this.#control("stop", "--mode", mode);
  }

  async startOpenSearch() {
    await Promise.all(this.nodes.map((node) => node.start()));
  }

  async stopOpenSearch(signal = "SIGTERM") {
    await Promise.all(this.nodes.map((node) => node.stop(signal)));
  }

  async remove() {
    await Promise.allSettled([...this.nodes.map((node) => node.stop("SIGKILL")), this.stopPostgres("immediate")]);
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

  async #installPostgres(sharedBuffers, forTests) {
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
    handOver(folder);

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
      `listen_addresses = '127.0.0.1'\nport = ${ports.postgres}\nunix_socket_directories = ''\nfsync = ${!forTests}\n` +
        `shared_buffers = ${sharedBuffers}\nssl = on\nssl_cert_file = '${this.certificate}'\nssl_key_file = '${this.key}'\n`,
    );
  }

  #installOpenSearch(roles, javaOptions) {
    const ports = [this.ports, ...this.ports.peers];
    const discovery =
      ports.length === 1
        ? { "discovery.type": "single-node" }
        : {
            "discovery.seed_hosts": ports.map(({ transport }) => `127.0.0.1:${transport}`),
            "cluster.initial_cluster_manager_nodes": ["node-0"],
          };
    for (const [i, node] of this.nodes.entries()) {
      const settings = {
        ...discovery,
        "node.name": `node-${i}`,
        "node.roles": roles[i],
        "network.host": "127.0.0.1",
        "http.port": ports[i].http,
        "transport.port": ports[i].transport,
        "cluster.routing.allocation.disk.threshold_enabled": false,
      };
      node.install(settings, javaOptions);
    }
  }
}
