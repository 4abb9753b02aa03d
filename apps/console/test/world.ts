import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { registry } from '@behalf/core';
import { plugin as intelligence } from '@behalf/intelligence';
import { plugin as rag } from '@behalf/rag';
import { AgentServer } from '@behalf/server';
import { BehalfClient } from '@behalf/server/client';
import { SqliteStore } from '@behalf/sqlite';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { namedFolder } from '../../../tests/support/folders.js';
import { launchChromium } from './chromium.mjs';
import { puppet } from './model.js';

const DESKTOP = { width: 1200, height: 864 };
export const PHONE = { width: 375, height: 740 };

const DIST = fileURLToPath(new URL('../dist', import.meta.url));
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const TOKEN = 'a+token/for=the-console-tests';

let browser: Browser;
beforeAll(async () => {
  registry.reset().setRoot(false).use(rag).use(intelligence);
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/**
 * Fails on a serious accessibility finding or a sideways overflow, light on a desktop and dark on a phone.
 * With CONSOLE_SCREENSHOTS set to a folder, it checks all four pairs and saves each.
 */
async function inspect(page: Page, name: string) {
  const folder = process.env.CONSOLE_SCREENSHOTS;
  const looks = [
    ...(folder
      ? [
          ['dark', DESKTOP],
          ['light', PHONE],
        ]
      : []),
    ['dark', PHONE],
    ['light', DESKTOP],
  ];
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
  for (const [colorScheme, size] of looks) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    const findings = await page.evaluate(async () => {
      await Promise.allSettled(
        document
          .getAnimations()
          .filter((each) => each instanceof CSSTransition)
          .map(({ finished }) => finished),
      );
      const { violations } = await axe.run({ preload: false, resultTypes: ['violations'] });
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      const wide = [document.documentElement, ...document.querySelectorAll('.scroller')].filter(
        (each) => each.scrollWidth > each.clientWidth,
      );
      return [
        ...serious.flatMap(({ nodes }) => nodes.map(({ html, failureSummary }) => `${html}: ${failureSummary}`)),
        ...wide.map(({ className }) => `"${className}" overflows`),
      ];
    });
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}-${size.width}.png`) });
    expect.soft(findings, `${name}, ${colorScheme}, ${size.width} px`).toEqual([]);
  }
}

/** A real server on a SQLite file and a workspace of these files, and a page of the built console on it. */
export async function open({ files = {}, configure = (builder, _) => builder, signIn = true } = {}) {
  const workspace = namedFolder('checkout', files);
  const database = join(workspace, '../sessions.db');
  const model = puppet();
  let server: AgentServer;
  let store: SqliteStore;
  let port = 0;
  async function start() {
    store = new SqliteStore(database);
    const builder = AgentServer.builder()
      .llmClientSupplier(() => model.client)
      .port(port)
      .token(TOKEN)
      .workspace(workspace)
      .store(store)
      .staticFolder(DIST)
      .handleSignals(false)
      .logger(() => {});
    server = configure(builder, { workspace, model }).build();
    await server.start();
    port = server.port;
  }
  async function stop() {
    await server.stop();
    await store.close();
  }
  await start();
  const { url } = server;
  const api = new BehalfClient({ url, token: TOKEN });

  const context = await browser.newContext({ viewport: DESKTOP, reducedMotion: 'reduce' });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(`${error.stack}`));
  page.on('console', (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
  page.on(
    'request',
    (sent) => /^(data|blob):/.test(sent.url()) || sent.url().startsWith(url) || faults.push(sent.url()),
  );
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(faults, await page.locator('body').ariaSnapshot());
    await context.close();
    api.close();
    await stop();
    expect(faults).toEqual([]);
  });
  const link = `${url}/#token=${encodeURIComponent(TOKEN)}`;
  if (signIn) await page.goto(link);

  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
  const box = page.getByRole('textbox', { name: 'Message' });
  return {
    ...{ page, model, api, url, link, workspace, database, start, stop, button, box, token: TOKEN },
    approval: page.getByRole('region', { name: 'Approval needed' }),
    see: (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    go: (view: string) => page.getByRole('link', { name: view, exact: true }).click(),
    inspect: (name: string) => inspect(page, name),
    read: (path: string) => readFileSync(join(workspace, path), 'utf8'),
    async say(text: string) {
      await box.fill(text);
      await box.press('Enter');
    },
    async pick(menu: string | RegExp, item: string) {
      await button(menu).click();
      await page.getByRole('menu').getByText(item).first().click();
    },
  };
}
