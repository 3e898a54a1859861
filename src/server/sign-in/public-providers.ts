/** Providers at which anyone can make an account. */
const PUBLIC_HOSTS = new Set(
  `accounts.google.com account.apple.com appleid.apple.com login.live.com gitlab.com github.com codeberg.org gitea.com
  slack.com discord.com www.linkedin.com www.facebook.com api.login.yahoo.com login.salesforce.com accounts.zoho.com
  www.dropbox.com www.paypal.com id.twitch.tv huggingface.co orcid.org cilogon.org`.split(/\s+/),
);
const MICROSOFT_HOST = /^(?:login\.(?:microsoftonline\.(?:com|us)|microsoft\.com|windows\.net)|sts\.windows\.net)$/;
/** The last is the tenant of all personal accounts. */
const MICROSOFT_SHARED_TENANT = /^\/+(?:common|organizations|consumers|9188040d-6c67-4c5b-b112-36a304b66dad)(?:\/|$)/i;

export function isPublicProvider({ hostname, pathname }: URL): boolean {
  const host = hostname.replace(/\.$/, "");
  return PUBLIC_HOSTS.has(host) || (MICROSOFT_HOST.test(host) && MICROSOFT_SHARED_TENANT.test(pathname));
}
