import { readFileSync, realpathSync, statfsSync } from "node:fs";

/** What Linux's statfs(2) reports. */
const NETWORK_TYPES = new Set([
  0x6969, // NFS
  0x517b, // SMB
  0xff534d42, // CIFS
  0xfe534d42, // SMB2
  0x00c36400, // Ceph
  0x5346414f, // AFS
  0x6b414653, // kAFS
  0x73757245, // Coda
  0x7461636f, // OCFS2
  0x01161970, // GFS2
  0x0bd00bd0, // Lustre
  0x47504653, // GPFS
]);
const FUSE_TYPE = 0x65735546;
const NETWORK_NAMES = /nfs|smb|afp|dav|sshfs|rclone|gluster|ceph|s3|gcsfuse|blobfuse|juicefs|ftp/;

/** Whether other machines may have the file at `path` open too. */
export function isOnNetworkDrive(path: string): boolean {
  const real = realpathSync.native(path);
  // The real path of a file on a mapped drive is that of its share.
  if (process.platform === "win32") return real.startsWith("\\\\");
  const typeOf = (file: string): number => Number(BigInt.asUintN(32, BigInt(statfsSync(file).type)));
  const type = typeOf(real);
  // FUSE has one number for local and remote file systems, and other systems' numbers are not fixed.
  const goesByName = process.platform === "linux" ? type === FUSE_TYPE : type !== typeOf("/");
  return goesByName ? NETWORK_NAMES.test(fileSystemOf(real)) : NETWORK_TYPES.has(type);
}

/** The name of its type, such as `fuse.sshfs`. */
function fileSystemOf(path: string): string {
  const holding = mounts().filter(([point]) => `${path}/`.startsWith(point.replace(/\/?$/, "/")));
  return holding.sort(([a], [b]) => a.length - b.length).at(-1)?.[1] ?? "";
}

function mounts(): [point: string, type: string][] {
  if (process.platform === "linux") {
    const lines = readFileSync("/proc/self/mounts", "utf8").matchAll(/^\S+ (\S+) (\S+)/gm);
    return Array.from(lines, ([, point, type]) => [point.replaceAll("\\040", " "), type]);
  }
  // It is loaded only here, as every search would otherwise wait for it.
  const { stdout } = process.getBuiltinModule("node:child_process").spawnSync("/sbin/mount", { encoding: "utf8" });
  return Array.from((stdout ?? "").matchAll(/ on (.+) \((\w+)/g), ([, point, type]) => [point, type]);
}
