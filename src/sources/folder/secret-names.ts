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
export function originalName(name: string): string {
  return name
    .toLowerCase()
    .replace(/(?:\.(?:bak|backup|old|orig|save|\d{1,14})|~){1,3}$/, "")
    .replace(/(?: \(\d+\)| (?:- )?copy(?: \d+)?)(?=\.\w+$|$)/, "");
}

/** Such as `.env.example` or `secrets.sample.json`, but not `example.com.env`. */
export function isTemplate(name: string): boolean {
  return /(?:^|[._-])(?:example|sample|template|dist)(?:\.\w+)?$/.test(name);
}

/** A few names have an innocent use too, which the file's `text` tells. */
export function hasSecretName(name: string, text: string): boolean {
  if (/\.(?:pem|key)$/.test(name)) {
    const isPublic =
      /-----BEGIN (?:CERTIFICATE|X509 CRL|[A-Z ]*PUBLIC KEY)/.test(text) && !text.includes("PRIVATE KEY");
    // A Keynote presentation is a zip file.
    return !isPublic && !text.startsWith("PK\x03\x04");
  }
  if (NOTE_OF_SECRETS.test(name)) return !SENTENCE.test(text);
  return !isTemplate(name) && NAMES.some((pattern) => pattern.test(name));
}
