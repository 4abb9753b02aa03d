import { Hono, type MiddlewareHandler } from 'hono';
import { cors } from 'hono/cors';
import { routePath } from 'hono/route';
import { secureHeaders } from 'hono/secure-headers';
import { aguiRoutes } from '../agui/routes.js';
import { notFound, problemOf, stopping } from '../protocol/refusals.js';
import { checkSource, identify } from '../security/guard.js';
import type { IdleTimer } from '../server/idle-timer.js';
import type { Front } from '../server/services.js';
import type { Api } from './context.js';
import { healthRoutes, metricsOf } from './health.js';
import { infoRoutes } from './info.js';
import { searchRoutes } from './search.js';
import { sessionRoutes } from './sessions.js';
import { staticRoutes } from './static-files.js';
import { statusOf } from './status.js';

const SELF = ["'self'"];
const NONE = ["'none'"];

/** A page can load and reach only this server, run no inline script or style, and not be framed. */
const hardening = secureHeaders({
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    defaultSrc: SELF,
    imgSrc: [...SELF, 'data:'],
    objectSrc: NONE,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  },
});

/** Every HTTP route, behind the checks that it needs. */
export function createApp(front: Front, idle: IdleTimer, connections: () => number): Hono<Api> {
  const { settings, metrics } = front;
  const { log } = settings;
  const app = new Hono<Api>();

  const observed: MiddlewareHandler<Api> = async (context, next) => {
    const since = performance.now();
    await next();
    const { status } = context.res;
    const route = routePath(context);
    metrics.requests.inc({ route, status });
    const ms = Math.round(performance.now() - since);
    log('debug', 'request', { method: context.req.method, route, status, ms, user: context.get('caller')?.user });
  };
  const fromHere: MiddlewareHandler<Api> = (context, next) => {
    checkSource(context.env.incoming, settings);
    return next();
  };
  const signedIn: MiddlewareHandler<Api> = async (context, next) => {
    context.set('caller', await identify(context.env.incoming, settings));
    context.header('Cache-Control', 'no-store');
    await next();
  };
  const working: MiddlewareHandler<Api> = (context, next) => {
    if (front.stopping) throw stopping();
    context.set('requestBytes', settings.limits.requestBytes);
    const leave = idle.enter();
    return next().finally(leave);
  };

  app.use(observed, hardening, fromHere);
  app.route('/health', healthRoutes(front));
  app.get('/metrics', signedIn, async (context) =>
    context.text(await metricsOf(front, connections()), 200, {
      'Content-Type': 'text/plain; version=0.0.4; charset=utf-8',
    }),
  );
  if (settings.allowedOrigins.size > 0) app.use('/api/*', cors({ origin: [...settings.allowedOrigins], maxAge: 600 }));
  app.use('/api/*', signedIn, working);
  for (const routes of [infoRoutes(front), sessionRoutes(front), searchRoutes(front), aguiRoutes(front, idle)])
    app.route('/api', routes);
  if (settings.staticFolder) app.route('/', staticRoutes(settings.staticFolder));

  app.notFound((context) => {
    const hint = context.req.path === '/chat' ? 'It takes a WebSocket.' : 'GET /api/schema describes the API.';
    return context.json(notFound(`There is no such route for ${context.req.method}. ${hint}`).toJSON(), 404);
  });
  app.onError((error, context) => {
    const problem = problemOf(error, log);
    if (problem.code === 'UNAUTHORIZED') context.header('WWW-Authenticate', 'Bearer');
    return context.json(problem, context.get('tooLarge') ? 413 : statusOf(problem.code));
  });
  return app;
}
