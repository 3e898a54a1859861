/**
 * A table maps sorted string keys to bytes.
 *
 *     leaf    (key, value length, value)*  (offset of each restart: uint32)*  (count of restarts: uint32)
 *     key     16 * how much it shares with the one before + how many UTF-16 units follow: one byte
 *             (the rest of each of those two that is 15 or more)    the units
 *     root    (first key, blob, count of rows) for each leaf
 */

/** Every so many rows a key is written whole, so that a search can start there. */
export const RESTART_INTERVAL = 32;

/** A length of this or more goes on in a varint. */
export const LONG_LENGTH = 15;

/** About how large a leaf or any other blob grows. A reader fetches and caches whole blobs. */
export const BLOB_BYTES = 16384;

/** Readers load 32 bits at a time, so this many bytes must follow the last that they need. */
export const READ_AHEAD = 3;
