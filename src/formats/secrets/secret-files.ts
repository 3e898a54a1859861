// Tells a file that holds keys or credentials from one that only speaks of them.

import { basename } from "node:path";
import { extensionOfName, fileTypeOfName } from "../file-types.ts";
import { hasPrivateKey, isKeyStore, secretInSettings, withoutKeys } from "./secret-texts.ts";

/** Only this much of a file is looked at. */
export const SAMPLE_BYTES = 2 ** 20;
const SETTINGS = /^(?:jsonc?|ya?ml|toml|ini|cfg|conf|properties|xml|csv|tsv|tf|hcl|log)$/;
/** Manuals that are written as data, or that have a name such as `ssl.html.en`. */
const MANUAL = /^[\s{]*"?(?:openapi|swagger)"?\s*:|^\s*<.*(?:<html|<!doctype html|docbook)/is;
/** With this many words around it, a key is an example in a manual. */
export const EXPLAINING_WORDS = { markup: 20, plain: 200 };

/** Why a file with this path and content is a secret, or null. */
export function secretIn(path: string, content: Uint8Array): string | null {
  const name = originalName(basename(path));
  const bytes = Buffer.from(content.buffer, content.byteOffset, Math.min(content.length, SAMPLE_BYTES));
  if (isKeyStore(bytes)) return "it is a store of keys or passwords";
  // All that is looked for is ASCII, which UTF-16 writes with a zero beside each byte.
  const text = bytes
    .toString("latin1")
    .replaceAll("\0", "")
    .replace(/^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)/, "");
  return hasSecretName(name, text) ? "its name is that of a key or of credentials" : secretInText(name, text);
}

/** `secret` is what `secretIn` has given. */
export function secretRefusal(secret: string): { reason: "secret"; detail: string } {
  return { reason: "secret", detail: `${secret}; --secrets takes such files` };
}

function secretInText(name: string, text: string): string | null {
  const key = "it holds a private key or an access token";
  if (/^\s*(?:-{4,5} ?BEGIN [A-Z\d ]*PRIVATE KEY|PuTTY-User-Key-File-\d)/.test(text)) return key;
  const kind = MANUAL.test(text.slice(0, 1000)) ? "markup" : kindOf(name, text);
  if (kind === "document") return null;
  if (hasPrivateKey(text, kind === "code")) {
    if (kind === "settings" || kind === "code") return key;
    const words =
      withoutKeys(text)
        .replace(/<[^<>]*>/g, " ")
        .match(/[a-z\x80-\xff]{2,12}/gi)?.length ?? 0;
    if (words < EXPLAINING_WORDS[kind]) return key;
  }
  return kind === "markup" || isTemplate(name) ? null : secretInSettings(text, kind);
}

/** `settings` are data of any form, and so is a file of no known type. A `document` is packed, and is judged once it is read. */
function kindOf(name: string, text: string): "settings" | "code" | "plain" | "markup" | "document" {
  const type = fileTypeOfName(name);
  if (!type || SETTINGS.test(extensionOfName(name))) return "settings";
  if (type.format === "code" || type.format === "notebook") return "code";
  // RTF is not packed, and neither is the text that programs export under the names of Office's old formats.
  if (["doc", "xls", "ppt", "rtf"].includes(type.format) && !/^(?:\xd0\xcf|PK|%PDF)/.test(text))
    return type.format === "xls" ? "settings" : "plain";
  if (["txt", "vcf", "ics"].includes(type.extensions[0])) return "plain";
  return ["html", "markdown", "text"].includes(type.format) ? "markup" : "document";
}

// The names under which programs and people keep keys and credentials. All are in lower case.

const DATA = String.raw`(?:\.(?:csv|tsv|json|ya?ml|toml|xml|ini|cfg|conf|properties|xlsx?|ods|db|sqlite))?`;
const LIST_OF_SECRETS = "(?:(?:^|[ ._-])(?:passwords|credentials|creds|access_?keys|api[ _-]?keys)|^secrets?)";

const NAMES = [
  /^id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]*)?$|^ssh_host_\w+_key$/,
  /\.(?:p8|p12|pfx|pkcs12|ppk|jks|jceks|keystore|keytab|kdbx?|psafe3|1pif|1pux|keychain(?:-db)?|keyring|tfstate)$/,
  /\.(?:env|kubeconfig|publishsettings)$|^\.env(?:rc|\.[\w.-]+)$/,
  /^[._]?(?:netrc|pgpass|htpasswd|git-credentials|pypirc|s3cfg|boto|vault-token|dockercfg|kubeconfig)$/,
  /^(?:pgpass\.conf|secring\.gpg|key[34]\.db|logins\.json|login data|wallet\.dat)$/,
  /^client_secret.*\.json$|^service[_-]?account(?:[_-]?key)?\.json$/,
  new RegExp(
    `^(?:bitwarden|lastpass|1password|keepass(?:xc?)?|dashlane|nordpass|enpass)[ _-]?(?:encrypted_)?export[\\w -]*${DATA}$`,
  ),
  new RegExp(`${LIST_OF_SECRETS}(?:[ _-]?\\d[\\d_-]*)?${DATA}$`),
];
const NOTE_OF_SECRETS = new RegExp(
  String.raw`(?:${LIST_OF_SECRETS}|^password|recovery[ _-]codes|backup[ _-]codes)\.txt$`,
);
/** Eight words in a row. */
const SENTENCE = /(?:\b[a-z]{1,20},? ){7}[a-z]/i;

/** In lower case, and without what marks a file as a copy, such as ".bak" or " (1)". */
function originalName(name: string): string {
  return name
    .toLowerCase()
    .replace(/(?:\.(?:bak|backup|old|orig|save|\d{1,14})|~){1,3}$/, "")
    .replace(/(?: \(\d+\)| (?:- )?copy(?: \d+)?)(?=\.\w+$|$)/, "");
}

/** Such as `.env.example` or `secrets.sample.json`, but not `example.com.env`. */
function isTemplate(name: string): boolean {
  return /(?:^|[._-])(?:example|sample|template|dist)(?:\.\w+)?$/.test(name);
}

/** A few names have an innocent use too, which the file's `text` tells. */
function hasSecretName(name: string, text: string): boolean {
  if (/\.(?:pem|key)$/.test(name)) {
    const isPublic =
      /-----BEGIN (?:CERTIFICATE|X509 CRL|[A-Z ]*PUBLIC KEY)/.test(text) && !text.includes("PRIVATE KEY");
    // A Keynote presentation is a zip file.
    return !isPublic && !text.startsWith("PK\x03\x04");
  }
  if (NOTE_OF_SECRETS.test(name)) return !SENTENCE.test(text);
  return !isTemplate(name) && NAMES.some((pattern) => pattern.test(name));
}
