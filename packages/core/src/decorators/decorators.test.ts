import { existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as core from '@behalf/core';
import {
  Agent,
  AuthorityScope,
  actionSpec,
  agentSpec,
  communicationStyle,
  configFile,
  InMemoryStore,
  Role,
  RoleBuilder,
  registry,
  roleSpec,
  textOf,
  toolMethod,
} from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { plugin as sqlite } from '@behalf/sqlite';
import { transformSync } from 'esbuild';
import ts from 'typescript';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { base, call, callThenSay, principal, spy } from '../../test/agents.js';
import { comparable } from '../../test/journals.js';

const authority = { principal, authorityScope: AuthorityScope.unrestricted() };

let folder;
beforeEach(() => {
  folder = temporaryFolder();
  // Each text is its own only passage.
  const createIndex = () => {
    const found = [];
    return { addDocuments: async (documents) => found.push(...documents), search: async () => found };
  };
  registry.setRoot(false).use(sqlite, { name: 'texts', spi: 1, provides: { retriever: { texts: { createIndex } } } });
});
afterEach(() => {
  registry.reset();
});

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** All that the model is told on a first turn. */
async function prompt(Type, options = {}) {
  const model = scriptedModel(['ok']);
  await new Type({ ...authority, model, ...options }).chat('hi');
  return model.requests[0].messages.map(({ content }) => textOf(content)).join('\n');
}

const text = (name, value) => ({ name, kind: 'direct', text: value });
const SupportRole = roleSpec(class SupportRole {}, { goal: 'Help' });
const SalesRole = roleSpec(class SalesRole {}, { goal: 'Sell' });

describe('decorator syntax', () => {
  const source = `
    import { ActionSpec, Agent, AgentSpec, CommunicationStyle, RoleSpec, Tool } from '@behalf/core';
    import { z } from 'zod';
    @RoleSpec({ goal: 'Resolve billing questions' })
    class SupportRole {
      #prefix = 'refunded';
      @ActionSpec({ description: 'pay', input: z.object({ amount: z.number().optional(), to: z.string().optional() }), requiresConfirmation: true })
      pay({ amount }) { return this.#prefix + ' ' + amount; }
    }
    @AgentSpec({ description: 'Helps', version: '2', roles: [SupportRole], toolCallFilter: () => undefined })
    export class CodeReviewAgent extends Agent {}
    @CommunicationStyle({ tone: 'dry' })
    export class Dry extends CodeReviewAgent {}
    export class Clock { @Tool({ description: 'Tells the time' }) now = () => 'noon'; }`;
  const tsc = (experimentalDecorators) =>
    ts.transpileModule(source, { compilerOptions: { target: 'ES2022', module: 'CommonJS', experimentalDecorators } })
      .outputText;
  const compilers = {
    tsc: () => tsc(false),
    esbuild: () => transformSync(source, { loader: 'ts', target: 'node20', format: 'cjs' }).code,
  };

  function load(code) {
    const module = { exports: {} };
    new Function('module', 'exports', 'require', code)(module, module.exports, (name) =>
      name === '@behalf/core' ? core : createRequire(import.meta.url)(name),
    );
    return module.exports;
  }

  test.each(Object.keys(compilers))('under %s gives the same journal as the builder', async (compiler) => {
    const { CodeReviewAgent, Dry, Clock } = load(compilers[compiler]());
    const scenario = async (agent) => {
      const session = await agent.session('s');
      await session.decide((await session.send('one')).pending[0].approvalId, { approve: true });
      await session.decide((await session.send('two')).pending[0].approvalId, { approve: false });
      await session.send('three');
      await session.cancel();
      return comparable(await session.entries());
    };
    const model = () => scriptedModel(callThenSay(call('pay', { amount: 5 })));
    const decorated = new CodeReviewAgent({ id: 'a', ...authority, model: model() });
    const pay = spy('pay', { requiresConfirmation: true, run: ({ amount }) => `refunded ${amount}` });
    const role = RoleBuilder.create().name('Support').goal('Resolve billing questions').action(pay).build();
    const built = base().id('a').name('Code Review').systemPrompt('').role(role).llm(model()).build();
    expect(await scenario(decorated)).toEqual(await scenario(built));
    expect([decorated.name, decorated.description, decorated.version]).toEqual(['Code Review', 'Helps', '2']);
    expect(await prompt(Dry)).toContain('Tone: dry');
    expect(await base().toolObjects(new Clock()).build().executeAction('now')).toBe('noon');
  });

  test('under experimentalDecorators says what to do', () => {
    expect(() => load(tsc(true))).toThrow(/experimentalDecorators.*actionSpec\(\)/);
  });
});

describe('an agent class', () => {
  test.each([
    ['ResearchAgent', 'Research'],
    ['HTTPProxyAgent', 'HTTP Proxy'],
    ['Agent', 'Agent'],
    ['Helper2Go', 'Helper2 Go'],
  ])('%s is named %s', (name, expected) => {
    const Type = { [name]: class extends Agent {} }[name];
    expect(new Type(authority).name).toBe(expected);
  });

  test('needs a principal and a scope at once', () => {
    expect(() => new (class extends Agent {})({})).toThrow(/MISSING_PRINCIPAL.*MISSING_SCOPE/s);
  });

  test('takes its model and roles from its methods, which may use its fields, or else from its spec', async () => {
    const Spec = agentSpec(class extends Agent {}, { llm: scriptedModel(['spec']), roles: [SupportRole] });
    class Own extends Spec {
      model = scriptedModel(['own']);
      getLLM() {
        return this.model;
      }
      getRoles() {
        return [Role.create(SalesRole)];
      }
    }
    const own = new Own(authority);
    expect([await new Spec(authority).chat('hi'), await own.chat('hi')]).toEqual(['spec', 'own']);
    expect(own.model.requests[0].messages[0].content).toBe('# Role: Sales\nGoal: Sell');
  });

  test("inherits its nearest ancestor's spec whole, and its own replaces it", async () => {
    const Base = agentSpec(class extends Agent {}, {
      description: 'base',
      roles: [SupportRole],
      knowledge: [text('k', 'Known')],
      communication: { tone: 'warm' },
    });
    class Heir extends Base {}
    const Own = agentSpec(class extends Heir {}, { roles: [SalesRole] });
    expect(await prompt(Heir)).toMatch(/Support.*Tone: warm.*Known/s);
    expect(await prompt(Own)).toBe('# Role: Sales\nGoal: Sell\nhi');
    expect([new Heir(authority).description, new Own(authority).description]).toEqual(['base', '']);
  });

  test('replaces an inherited style by an override or a style of its own', async () => {
    const Base = agentSpec(class extends Agent {}, { roles: [SupportRole], communication: { tone: 'warm' } });
    expect(
      await prompt(
        class extends Base {
          getCommunication() {
            return { language: 'German' };
          }
        },
      ),
    ).toMatch(/style\nLanguage: German\nhi/);
    expect(await prompt(communicationStyle(class extends Base {}, { tone: 'dry' }))).toContain('Tone: dry');
  });

  test('with FILE memory keeps each agent on disk, unless a subclass brings a store', async () => {
    const path = join(folder, 'data', 'agents.db');
    const Base = agentSpec(class extends Agent {}, {
      roles: [SupportRole],
      llm: scriptedModel(() => 'ok'),
      memory: { persistence: 'FILE', path },
    });
    await new (class extends Base {
      getMemoryStore() {
        return new InMemoryStore();
      }
    })(authority).chat('hi');
    expect(existsSync(path)).toBe(false);
    class Heir extends Base {}
    const agents = ['one', 'one', 'two'].map((id) => new Heir({ id, ...authority }));
    await agents[0].chat('hi');
    await agents[0].stop();
    expect([
      (await agents[1].getConversationHistory()).length,
      (await agents[2].getConversationHistory()).length,
    ]).toEqual([2, 0]);
    await Promise.all(agents.map((agent) => agent.stop()));
    await expect(new Heir(authority).start()).rejects.toThrow('UNSTABLE_ID');
  });

  test('with REDIS memory and no such package says what to install', async () => {
    const Type = agentSpec(class extends Agent {}, {
      roles: [SupportRole],
      memory: { persistence: 'REDIS', url: 'redis://unused' },
    });
    await expect(new Type({ id: 'a', ...authority }).start()).rejects.toThrow('npm install @behalf/redis');
  });

  test('may not inherit a fixed DID, and otherwise has one of its own', async () => {
    const Fixed = agentSpec(class extends Agent {}, {
      roles: [SupportRole],
      did: { domain: 'example.com', agentId: 'desk' },
    });
    expect(new Fixed(authority).did).toBe('did:web:example.com:desk');
    await expect(new (class extends Fixed {})(authority).start()).rejects.toThrow('INHERITED_DID');
    class Heir extends agentSpec(class extends Agent {}, { roles: [SupportRole], did: {} }) {}
    expect(['a', 'b c'].map((id) => new Heir({ id, ...authority }).did)).toEqual(['did:behalf:a', 'did:behalf:b%20c']);
  });

  test('starts by itself, joins its groups and leaves them, unless autoJoin is off', async () => {
    const members = new Set();
    const join = (group, { definition }) => {
      members.add(`${group} ${definition.id}`);
      return () => members.delete(`${group} ${definition.id}`);
    };
    registry.use({ name: 'groups', spi: 1, provides: { planner: { groups: { join } } } });
    class Heir extends agentSpec(class extends Agent {}, { roles: [SupportRole], groups: ['desk'], autoStart: true }) {}
    await new (agentSpec(class extends Agent {}, { roles: [SupportRole], groups: ['desk'], autoJoin: false }))(
      authority,
    ).start();
    const agent = new Heir({ id: 'a', ...authority });
    await expect.poll(() => [...members]).toEqual(['desk a']);
    await agent.stop();
    expect(members.size).toBe(0);
  });

  test('with only a role spec has both, and fails when they clash', async () => {
    const config = file('a.yaml', '');
    const Base = agentSpec(class extends Agent {}, {
      roles: [SupportRole],
      knowledge: [text('k', 'Of the agent')],
      config,
    });
    expect(await prompt(roleSpec(class Auditor extends Base {}, { knowledge: [text('r', 'Of the role')] }))).toMatch(
      /Support.*Auditor.*Of the role.*Of the agent/s,
    );
    await expect(prompt(roleSpec(class extends Base {}, { knowledge: [text('k', 'x')] }))).rejects.toThrow(
      'KNOWLEDGE_CLASH',
    );
    await expect(prompt(configFile(roleSpec(class extends Base {}, {}), config))).rejects.toThrow('CONFIG_CLASH');
  });
});

describe('marked methods', () => {
  test('follow overrides, and bind their knowledge', async () => {
    class Desk {
      refund() {
        return 'base';
      }
    }
    actionSpec(roleSpec(Desk, { knowledge: [{ ...text('policy', 'Old'), chat: false }] }), 'refund', {
      description: '',
      input: z.object({}),
      knowledge: ['policy'],
    });
    class Night extends Desk {
      refund(_, { knowledge }) {
        return knowledge[0].text;
      }
    }
    expect(await base().role(Role.create(Night)).build().executeAction('refund')).toBe('Old');
    expect(await base().role(Role.create(Night)).knowledge(text('policy', 'New')).build().executeAction('refund')).toBe(
      'New',
    );
  });

  test('must be on an instance', () => {
    const Clock = toolMethod(
      class Clock {
        now() {}
      },
      'now',
      { description: '' },
    );
    expect(() => base().toolObjects(Clock)).toThrow('Pass an instance');
  });
});

describe('a config file', () => {
  const yaml = 'knowledge:\n  - name: k\n    text: From the file\n\nroles:\n  Support:\n    mustNever: [Guess]\n';
  const withConfig = (config, name = 'DeskAgent') =>
    configFile(
      agentSpec({ [name]: class extends Agent {} }[name], {
        roles: [SupportRole],
        knowledge: [text('k', 'From code')],
      }),
      config,
    );

  test.each([
    ['a.yaml', yaml],
    ['cr.yaml', yaml.replaceAll('\n', '\r')],
    ['A.YML', `\ufeff${yaml.replaceAll('\n', '\r\n').replace('Support', 'support')}`],
    [
      'a.json',
      '{\n\t"knowledge": [{ "name": "k", "text": "From the file" }],\n\t"roles": { "SupportRole": { "mustNever": ["Guess"] } }\n}',
    ],
  ])('%s gives knowledge and role sections', async (name, content) => {
    const told = await prompt(withConfig(file(name, content)));
    expect(told).toMatch(/never:\n- Guess.*From the file/s);
    expect(told).not.toContain('From code');
  });

  test.each([
    ['knowledge:\n  - name: k\n    text: x\n    topK: many\n', /a\.yaml:4: knowledge\.0\.topK: .*number/],
    ['\r\rknowlege: []\r', /a\.yaml:3: knowlege: Unrecognized key/],
    [`\`\`\`yaml\n${yaml}\`\`\`\n`, /a\.yaml:1: .*code fence/],
    ['// The desk\n{\n  "roles": {}\n}\n', /a\.yaml:1: a comment must start with #/],
    [yaml.replace('name: ', 'name:\u00a0'), /a\.yaml:2: .*no-break space/],
    ['\nknowlege: []\n', /a\.yaml:2: knowlege: Unrecognized key/],
    ['roles:\n  Support: {}\n  Support: {}\n', /a\.yaml:3: .*unique/],
    ['knowledge:\n  - { name: k, text: a }\n  - { name: k, text: b }\n', /a\.yaml:3: knowledge\.1\.name: .*twice/],
    ['roles:\n  Support: {}\n  Sales: {}\n', /a\.yaml:3: roles\.Sales: the agent does not play this role/],
    [Buffer.from('\ufeffroles: {}', 'utf16le'), /a\.yaml cannot be read: it is not UTF-8/],
  ])('that is faulty fails at start with its file, line and key (%#)', async (content, message) => {
    await expect(new (withConfig(file('a.yaml', content)))(authority).start()).rejects.toThrow(message);
  });

  test('that is inherited fails a subclass that plays fewer roles', async () => {
    class Heir extends withConfig(file('a.yaml', yaml)) {
      getRoles() {
        return [Role.create(SalesRole)];
      }
    }
    await expect(new Heir(authority).start()).rejects.toThrow('UNKNOWN_ROLE');
  });

  test("is overridden by its own class's section of the run file, and not by a superclass's", async () => {
    const Desk = withConfig(file('a.yaml', yaml));
    const runFile = file('run.yaml', 'agents:\n  DeskAgent:\n    knowledge: [{ name: k, text: Deployed }]\n');
    expect(await prompt(Desk, { runFile })).toContain('Deployed');
    expect(await prompt(class Heir extends Desk {}, { runFile })).toContain('From the file');
  });
});

test('a guard in a spec that only the constructor takes is refused', () => {
  const Desk = agentSpec(class Desk extends Agent {}, { description: 'Helps', autonomy: 'MANUAL' });
  expect(() => new Desk(authority)).toThrow('"autonomy" would have no effect here. Pass it in the constructor of Desk');
});

test("a setting that is passed as undefined leaves the class's filter in force", async () => {
  const Desk = agentSpec(class Desk extends Agent {}, { description: 'Helps', toolCallFilter: () => 'deny' });
  const authorityScope = AuthorityScope.unrestricted();
  const desk = new Desk({ principal, authorityScope, tools: [spy('pay')], toolCallFilter: undefined });
  await expect(desk.executeAction('pay')).rejects.toMatchObject({ code: 'ACTION_DENIED' });
});
