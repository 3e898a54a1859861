// The SQLite driver for this Node. Import it as "#sqlite", which package.json gives the driver's types.

// Version 13 carries its binaries, but crashes a Node without Node-API 10, which came in 22.14. Version 12 is pinned to
// the last release with binaries for Node 20, and aborts if it is compiled for a late Node 24.
const takes13 = Number(process.versions.napi) >= 10;

function load(): unknown {
  try {
    return takes13 ? require("better-sqlite3-13") : require("better-sqlite3");
  } catch (cause) {
    const name = takes13 ? "better-sqlite3-13" : "better-sqlite3";
    // Each is optional, so that npm passes over the one that does not fit. It then says nothing if the other fails.
    throw new Error(
      `the package ${name} is not installed for Node ${process.versions.node}; install itsy again with this Node, and add --foreground-scripts to see why if it is still missing`,
      { cause },
    );
  }
}

export = load();
