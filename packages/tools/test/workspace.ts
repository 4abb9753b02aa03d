import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type AgentBuilder, AuthorityScope, type Risk, type ToolSource } from '@behalf/core';
import { type Files, namedFolder } from '../../../tests/support/folders.js';
import { base } from '../../core/test/agents.js';

/** A folder named `ws` with these files, inside a temporary folder that the test removes. */
export const workspace = (files?: Files): string => namedFolder('ws', files);

export const read = (root: string, path: string): string => readFileSync(join(root, path), 'utf8');

/** Runs git as a person would, apart from the tools. */
export const git = (cwd: string, ...args: string[]): string =>
  execFileSync('git', args, {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
    env: { PATH: process.env.PATH, HOME: dirname(cwd) },
  });

/** A workspace that is a repository, with these files in its first commit. */
export function repository(files: Files): string {
  const root = workspace(files);
  git(root, 'init', '-q', '-b', 'main');
  git(root, 'config', 'user.name', 'Test');
  git(root, 'config', 'user.email', 'test@example.com');
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '-m', 'First');
  return root;
}

export const builderWith = (tools: ToolSource, scope = AuthorityScope.unrestricted('1h')): AgentBuilder =>
  base().authorityScope(scope).tools(tools);

/** Calls tools through an agent that allows everything, and remembers how the last call was rated. */
export function driver(tools: ToolSource) {
  const seen: { risk?: Risk } = {};
  const agent = builderWith(tools)
    .toolCallFilter(({ risk }) => {
      seen.risk = risk;
      return 'allow';
    })
    .build();
  const call = (name: string, input: object = {}, signal?: AbortSignal) => agent.executeAction(name, input, { signal });
  return { call, seen };
}

/** Puts a call to an approver who says no, and gives what the approver was shown. */
export async function requestFor(tools: ToolSource, name: string, input: object) {
  const requests: { risk?: Risk; preview?: { kind: string; text: string } }[] = [];
  const agent = builderWith(tools)
    .autonomy('MANUAL')
    .approver((request) => {
      requests.push(request);
      return { approve: false };
    })
    .build();
  const error = await agent.executeAction(name, input).catch((thrown) => thrown);
  if (!requests[0]) throw error;
  return requests[0];
}

/** A PDF with one line of text on each page. */
export function pdf(...pages: string[]): string {
  const objects = pages.flatMap((text, at) => {
    const stream = `BT /F1 12 Tf 20 100 Td (${text}) Tj ET`;
    return [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents ${5 + 2 * at} 0 R/Resources<</Font<</F1 3 0 R>>>>>>`,
      `<</Length ${stream.length}>>stream\n${stream}\nendstream`,
    ];
  });
  const kids = pages.map((_, at) => `${4 + 2 * at} 0 R`).join(' ');
  const all = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Kids[${kids}]/Count ${pages.length}>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    ...objects,
  ];
  return `%PDF-1.4\n${all.map((body, at) => `${at + 1} 0 obj\n${body}\nendobj\n`).join('')}trailer\n<</Root 1 0 R>>\n%%EOF`;
}

export const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
