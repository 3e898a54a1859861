import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import formBody from "@fastify/formbody";
import Fastify, { type FastifyReply } from "fastify";
import { validatorCompiler, type ZodTypeProvider } from "fastify-type-provider-zod";
import { codeOf, ItsyError, messageOf } from "../base/errors.ts";
import { type App, type Context, HttpError } from "./context.ts";
import { MAX_BODY_BYTES, sendError } from "./errors.ts";
import { checkAccess } from "./guards/access.ts";
import { allowOrigins } from "./guards/origins.ts";
import { checkHost, limitRate, setSafeHeaders } from "./guards/request.ts";
import { QuestionService } from "./questions.ts";
import { addAdminApi } from "./routes/admin-api.ts";
import { addConfigStatus } from "./routes/admin-config.ts";
import { addAdminPages } from "./routes/admin-pages.ts";
import { addSourcePages } from "./routes/admin-sources.ts";
import { addTuning } from "./routes/admin-tuning.ts";
import { addApi, addAskApi } from "./routes/api.ts";
import { addAssets } from "./routes/assets.ts";
import { addDescriptions } from "./routes/descriptions.ts";
import { addFiles, routableFilePath } from "./routes/files.ts";
import { addMcp } from "./routes/mcp.ts";
import { addMonitoring } from "./routes/monitoring.ts";
import { addOidcRoutes } from "./routes/oidc.ts";
import { addPages } from "./routes/pages.ts";
import { addSessions } from "./routes/sessions.ts";
import { addWidgetRoutes } from "./routes/widget.ts";
import type { Settings } from "./settings.ts";

/** Room for the longest query and filter, with every character escaped. */
const MAX_HEADER_BYTES = 96 * 1024;
const REQUEST_TIMEOUT_MS = 30_000;
/** Longer than a load balancer keeps an idle connection. */
const KEEP_ALIVE_MS = 72_000;
const DRAIN_MS = 10_000;

export interface HttpServer {
  url: string;
  /** From now on, requests are answered with this context. Each that is in flight keeps the one that it began with. */
  use(context: Context): Promise<void>;
  /** Finishes the requests in flight. */
  close(): Promise<void>;
}

/** Starts to answer HTTP. */
export async function listen(context: Context): Promise<HttpServer> {
  const { settings } = context;
  const handle: RequestListener = (request, response) => answering.routing(request, response);
  // The first app has the socket, and the latest answers.
  const app = await build(context, handle);
  let answering = app;
  const use = async (next: Context): Promise<void> => {
    const built = await build(next, handle);
    await built.ready();
    answering = built;
  };
  const drain = prepareToDrain(app);
  await app.listen({ host: settings.host, port: settings.port }).catch((error) => {
    throw cannotListen(error, settings);
  });
  const { port } = app.server.address() as AddressInfo;
  const host = /^(?:0\.0\.0\.0|::)$/.test(settings.host) ? "127.0.0.1" : settings.host;
  return { url: `http://${host.includes(":") ? `[${host}]` : host}:${port}`, use, close: drain };
}

function httpServerFor(handle: RequestListener): Server {
  const limits = {
    maxHeaderSize: MAX_HEADER_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  return createServer(limits, handle);
}

async function build(context: Context, handle: RequestListener): Promise<App> {
  const { settings } = context;
  const app = Fastify({
    serverFactory: () => httpServerFor(handle),
    bodyLimit: MAX_BODY_BYTES,
    return503OnClosing: false,
    trustProxy: settings.trustProxy.length > 0 && settings.trustProxy,
    routerOptions: { ignoreTrailingSlash: true },
    rewriteUrl: ({ url = "/" }) => routableFilePath(withoutPrefix(url, settings.publicUrl?.pathname ?? "/")),
    frameworkErrors: (error, _, reply) => void (reply as FastifyReply).code(400).send({ error: error.message }),
  }).withTypeProvider<ZodTypeProvider>();
  app.setValidatorCompiler(validatorCompiler);
  // Response schemas are there to be published. Checking each answer against one would only slow it.
  app.setSerializerCompiler(() => JSON.stringify);
  app.setErrorHandler((error, request, reply) => sendError(context, error, request, reply));
  app.setNotFoundHandler(async () => {
    throw new HttpError(404, "there is nothing at this address");
  });
  await app.register(formBody);

  setSafeHeaders(app, settings);
  checkHost(app, settings);
  await allowOrigins(app, settings);
  await limitRate(app, settings);
  checkAccess(app, context);

  await addDescriptions(app, context);
  for (const add of [
    addMonitoring,
    addAssets,
    addApi,
    addFiles,
    addSessions,
    addOidcRoutes,
    addWidgetRoutes,
    addAdminApi,
    addAdminPages,
    addSourcePages,
    addTuning,
    addConfigStatus,
  ])
    add(app, context);
  const questions = new QuestionService(app, context);
  addAskApi(app, context, questions);
  addMcp(app, context, questions);
  addPages(app, context, questions);
  return app;
}

/** Some proxies take the prefix off, and some do not. */
function withoutPrefix(url: string, prefix: string): string {
  const bare = prefix.slice(0, -1);
  const rest = url.slice(bare.length);
  return url.startsWith(bare) && /^(?:$|[/?])/.test(rest) ? rest.replace(/^\/?/, "/") : url;
}

function prepareToDrain(app: App): () => Promise<void> {
  const sockets = new Set<Socket>();
  app.server.on("connection", (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
  });
  return async () => {
    const closed = app.close();
    // Node would wait for kept-alive connections, and for those that a browser opened in advance.
    const sweeper = setInterval(() => {
      app.server.closeIdleConnections();
      for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
    }, 50);
    const deadline = setTimeout(() => app.server.closeAllConnections(), DRAIN_MS);
    await closed;
    clearInterval(sweeper);
    clearTimeout(deadline);
  };
}

function cannotListen(error: unknown, { host, port }: Settings): ItsyError {
  const problems: Record<string, string> = {
    EADDRINUSE: `port ${port} is in use; name another with --port, or 0 for any`,
    EACCES: `this user may not listen on port ${port}; name one from 1024 up with --port`,
  };
  const other = `cannot listen on ${host} (${messageOf(error)}); give --host an address of this machine`;
  return new ItsyError("input", problems[codeOf(error)] ?? other);
}
