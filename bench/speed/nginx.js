import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../test/support/free-port.js";

/** Serves a folder on loopback with one nginx worker, for as long as `work` takes. */
export async function withNginx(root, scratch, work) {
  const port = await freePort();
  const config = join(scratch, "nginx.conf");
  const temporaries = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    config,
    `daemon off; pid nginx.pid; user ${userInfo().username}; events {}
     http {
       types { text/html html; text/xml xml; }
       default_type application/octet-stream;
       access_log off; sendfile on; keepalive_requests 1000000; ${temporaries.join(" ")}
       server { listen 127.0.0.1:${port}; root "${root}"; }
     }`,
  );
  const nginx = spawn("nginx", ["-p", scratch, "-c", config, "-e", "nginx.log"], { stdio: "ignore" });
  const url = `http://127.0.0.1:${port}/`;
  try {
    while (!(await fetch(url, { method: "HEAD" }).catch(() => null))) {
      if (nginx.exitCode !== null) throw new Error(`nginx did not start; see ${scratch}/nginx.log`);
      await sleep(50);
    }
    return await work(url);
  } finally {
    nginx.kill();
  }
}
