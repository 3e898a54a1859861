import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { onTestFinished, vi } from "vitest";

const SECRET = "a secret: with+odd/signs";
const SIGNING_KEY = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
// The provider's own pages load fonts from the web.
const pageOf = (body) => `<!doctype html><html lang="en"><title>Provider</title>${body}`;
const LOGIN_PAGE = pageOf('<form method="post"><input name="login"><button>Log in</button></form>');

/** The same token, as it would have been issued a day ago. */
function backdated(idToken) {
  const [header, payload] = idToken.split(".");
  const claims = JSON.parse(Buffer.from(payload, "base64url").toString());
  const times = { iat: claims.iat - 86_400, exp: claims.exp - 86_400 };
  const signed = `${header}.${Buffer.from(JSON.stringify({ ...claims, ...times })).toString("base64url")}`;
  return `${signed}.${sign("sha256", Buffer.from(signed), SIGNING_KEY).toString("base64url")}`;
}

/**
 * A real OpenID Connect provider, for an itsy whose root is `base`. It asks for a name and no password. A test may change
 * `accounts` and `state` while it runs.
 */
export async function startProvider(base, { hasRefreshTokens = true, hasEndSession = true, isThin = false } = {}) {
  const accounts = {
    ann: { email: "Ann@example.com", email_verified: true, groups: ["staff", "/hr"] },
    bo: { email: "bo@example.com", email_verified: true, groups: ["staff"] },
    eve: { email: "eve@example.com", email_verified: false, groups: [] },
  };
  const state = {
    isDown: false,
    failingPath: null,
    refusesBasic: false,
    sendsExpiredIdToken: false,
    refreshSeconds: 600,
  };
  const issued = { refreshTokens: [], refusals: [] };
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  // To a browser this is another site than 127.0.0.1, as a real provider is.
  const issuer = `http://localhost:${server.address().port}`;
  // It warns that it keeps its state in memory.
  const warnings = vi.spyOn(console, "warn").mockReturnValue();
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: "itsy",
        client_secret: SECRET,
        grant_types: ["authorization_code", "refresh_token"],
        redirect_uris: [`${base}sign-in/callback`],
        post_logout_redirect_uris: [`${base}signed-out`],
      },
    ],
    jwks: { keys: [SIGNING_KEY.export({ format: "jwk" })] },
    cookies: { keys: [SECRET] },
    claims: { email: ["email", "email_verified"], profile: ["preferred_username"], groups: ["groups"] },
    // A thin ID token leaves all claims to userinfo.
    conformIdTokenClaims: isThin,
    findAccount: (_, id) => accounts[id] && { accountId: id, claims: () => ({ sub: id, ...accounts[id] }) },
    pkce: { required: () => true },
    issueRefreshToken: () => hasRefreshTokens,
    rotateRefreshToken: true,
    clockTolerance: 0,
    ttl: {
      ...{ AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      RefreshToken: () => state.refreshSeconds,
    },
    renderError(context, out) {
      context.body = JSON.stringify(out);
    },
    features: {
      devInteractions: { enabled: false },
      rpInitiatedLogout: {
        enabled: hasEndSession,
        logoutSource(context, form) {
          context.body = pageOf(`${form}<button form="op.logoutForm" name="logout" value="yes">Log out</button>`);
        },
      },
    },
  });
  warnings.mockRestore();
  provider.use(async (context, next) => {
    await next();
    if (state.sendsExpiredIdToken && context.body?.id_token) context.body.id_token = backdated(context.body.id_token);
  });
  provider.on("refresh_token.saved", ({ jti }) => issued.refreshTokens.push(jti));
  provider.on("grant.error", (_, { error }) => issued.refusals.push(error));

  const interact = async (request, response) => {
    const { params, session } = await provider.interactionDetails(request, response);
    const accountId = session?.accountId ?? new URLSearchParams(await text(request)).get("login");
    if (!accountId) return response.setHeader("content-type", "text/html").end(LOGIN_PAGE);
    if (!accounts[accountId]) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId, clientId: "itsy" });
    grant.addOIDCScope(params.scope);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  };
  const answer = provider.callback();
  server.on("request", (request, response) => {
    if (state.isDown) request.socket.destroy();
    else if (request.url === state.failingPath) response.writeHead(502).end();
    else if (state.refusesBasic && /^Basic/.test(request.headers.authorization ?? ""))
      response.writeHead(401, { "content-type": "application/json" }).end('{"error":"invalid_client"}');
    else (request.url.startsWith("/interaction/") ? interact : answer)(request, response);
  });
  const args = ["--oidc-issuer", issuer, "--oidc-client-id", "itsy", "--public-url", base];
  return { issuer, accounts, state, issued, args, env: { ITSY_OIDC_SECRET: SECRET } };
}

/** No request goes to this name: `browserFor` stands in for the proxy that would have it. */
export const BASE = "https://search.test/find/";

/** As much of a browser as a sign-in needs: cookies and redirects, between `server` at `BASE` and the provider. */
export function browserFor(server) {
  const jars = { itsy: new Map(), provider: new Map() };
  const cookiesIn = (jar) => [...jar].map((pair) => pair.join("=")).join("; ");
  const step = async (url, { method = "GET", body = undefined } = {}) => {
    const isItsy = url.startsWith(BASE);
    const jar = isItsy ? jars.itsy : jars.provider;
    const form = body && { "content-type": "application/x-www-form-urlencoded" };
    const headers = { accept: "text/html", cookie: cookiesIn(jar), ...form };
    const target = isItsy ? `${server.url}/${url.slice(BASE.length)}` : url;
    const response = await fetch(target, { method, body, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) {
      const [, name, value] = /^(.*?)=([^;]*)/.exec(cookie);
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
    const location = response.headers.get("location");
    return { url, status: response.status, text: await response.text(), next: location && new URL(location, url).href };
  };
  /** Follows redirects, and stops short of one to `stopAt`. */
  const open = async (path, { stopAt = undefined, ...options } = {}) => {
    let page = await step(new URL(path, BASE).href, options);
    while (page.next && !(stopAt && page.next.includes(stopAt))) page = await step(page.next);
    return page;
  };
  const logIn = (page, login, options = {}) => open(page.url, { method: "POST", body: `login=${login}`, ...options });
  return {
    open,
    logIn,
    signIn: async (login, path = "") => logIn(await open(path), login),
    headers: () => ({ cookie: cookiesIn(jars.itsy) }),
  };
}
