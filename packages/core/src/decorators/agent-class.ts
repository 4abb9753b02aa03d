import { type AgentSettings, refuseGuards } from '../agent/settings.js';
import { AgentValidationError, type Finding } from '../agent/validation-error.js';
import type { Declared } from '../config/configure.js';
import type { MemoryStore } from '../memory/memory-store.js';
import type { ModelRef } from '../model/factory.js';
import { lineageOf, nameOfClass, nearest } from './marks.js';
import { storeOf } from './memory-spec.js';
import { methodsOf } from './methods.js';
import { configuresRole, Role, roleOf, roleSpecs } from './role-spec.js';
import { type AgentSpecConfig, agentSpecs, type Communication, configFiles, modelOf, styles } from './specs.js';

/** What can be known of an agent before its class is read in full. */
export interface Profile {
  /** Whether its class has a say in its settings. */
  readonly declares: boolean;
  readonly name: string | undefined;
  readonly description: string;
  readonly version?: string;
  readonly did?: string;
  readonly autoStart?: boolean;
}

/** The methods that a subclass may override. */
interface Overrides {
  llm(): ModelRef | undefined;
  roles(): readonly Role[];
  store(): MemoryStore | undefined;
  communication(): Communication | undefined;
}

function didOf(
  { domain, method = domain ? 'web' : 'behalf', agentId }: NonNullable<AgentSpecConfig['did']>,
  id: string,
): string {
  const encode = (text: string): string =>
    encodeURIComponent(text).replace(/[!'()*~]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return ['did', method, ...(domain ? [encode(domain)] : []), encode(agentId ?? id)].join(':');
}

export function profileOf(type: { readonly name: string }, id: string, given: AgentSettings, isBase: boolean): Profile {
  const spec = nearest(agentSpecs, type)?.value;
  const { toolCallFilter: _held, ...described } = spec ?? {};
  refuseGuards(described, `the constructor of ${type.name}, not in its @AgentSpec`);
  const complete = given.roles?.length || given.systemPrompt || given.renderers?.length;
  if (isBase || (complete && !spec && !nearest(roleSpecs, type))) {
    return { declares: false, name: given.name, description: given.description ?? '' };
  }
  return {
    declares: true,
    name: given.name ?? nameOfClass(type, 'Agent'),
    description: given.description ?? spec?.description ?? '',
    version: spec?.version,
    did: spec?.did && didOf(spec.did, id),
    autoStart: spec?.autoStart,
  };
}

function describeStyle({ guidelines = [], ...traits }: Communication): string {
  const lines = Object.entries(traits).flatMap(([trait, value]) =>
    value ? `${trait[0]?.toUpperCase()}${trait.slice(1)}: ${value}` : [],
  );
  return lines.length + guidelines.length > 0
    ? ['# Communication style', ...lines, ...guidelines.map((line) => `- ${line}`)].join('\n')
    : '';
}

/** A class that is an agent and a role at once has one body of knowledge, so the two must not both claim a part of it. */
function clashes(agent: Declared, role: Declared | undefined): Finding[] {
  const twice = (role?.knowledge ?? []).filter(({ name }) => agent.knowledge?.some((entry) => entry.name === name));
  const both = `The @RoleSpec of ${agent.className} and its @AgentSpec both`;
  const findings = twice.map(({ name }) => ({
    code: 'KNOWLEDGE_CLASH',
    message: `${both} declare the knowledge "${name}". Rename one.`,
  }));
  if (agent.config && role?.config) {
    findings.push({
      code: 'CONFIG_CLASH',
      message: `${both} name a config file. Keep one, or give the class an @AgentSpec of its own.`,
    });
  }
  return findings.map((finding) => ({ ...finding, severity: 'error' }));
}

/** The settings of an instance of an agent class. What its constructor was given comes first. */
export function settingsOfClass(
  agent: object,
  given: AgentSettings,
  overrides: Overrides,
): { readonly settings: AgentSettings; readonly ownStore?: MemoryStore } {
  const type = agent.constructor;
  const { owner, value: spec = {} } = nearest(agentSpecs, type) ?? {};
  const lineage = lineageOf(type);
  // A spec replaces whatever stands above the class that bears it.
  const classes = owner ? lineage.slice(0, lineage.indexOf(owner) + 1) : lineage;
  const overridden = (method: string): boolean =>
    classes.some((each) => Object.hasOwn(Reflect.get(each, 'prototype') ?? {}, method)) || Object.hasOwn(agent, method);

  const ownRole = nearest(roleSpecs, type) && roleOf(agent, true);
  const { tools, actionKnowledge } = ownRole ? { tools: [], actionKnowledge: {} } : methodsOf(agent);
  const [marked] = classes.flatMap((each) => (configuresRole(each) ? [] : (configFiles.get(each) ?? [])));
  const declared: Declared = {
    className: type.name,
    knowledge: spec.knowledge,
    actionKnowledge,
    config: marked ?? spec.config,
  };
  const findings = clashes(declared, ownRole?.declared);
  if (spec.did?.agentId !== undefined && owner !== type) {
    const message = `${type.name} inherits a DID with the fixed agentId "${spec.did.agentId}", which would make two agents one. Give ${type.name} an @AgentSpec of its own, or leave agentId out.`;
    findings.push({ code: 'INHERITED_DID', severity: 'error', message });
  }
  if (findings.length > 0) throw new AgentValidationError(findings);

  const inCode = [...(given.roles ?? []), ...overrides.roles()];
  const roles =
    inCode.length > 0
      ? inCode
      : (spec.roles ?? []).map((role) => (typeof role === 'function' ? Role.create(role) : role));
  const style =
    (overridden('getCommunication') ? overrides.communication() : undefined) ??
    styles.get(type) ??
    spec.communication ??
    overrides.communication() ??
    classes.flatMap((each) => styles.get(each) ?? [])[0];
  const chosenStore =
    given.memoryStore ?? (overridden('getMemoryStore') || !spec.memory ? overrides.store() : undefined);
  const ownStore = chosenStore || !spec.memory ? undefined : storeOf(spec.memory);
  // With no role, the description says what the agent is for.
  const purpose = given.systemPrompt ?? (roles.length === 0 && !ownRole ? given.description : undefined);
  const settings: AgentSettings = {
    ...given,
    idleTimeoutMs: given.idleTimeoutMs ?? spec.idleTimeoutMs,
    toolCallFilter: given.toolCallFilter ?? spec.toolCallFilter,
    maxContextTokens: given.maxContextTokens ?? spec.maxContextTokens,
    groups: given.groups ?? (spec.autoJoin === false ? undefined : spec.groups),
    model: given.model ?? overrides.llm() ?? modelOf(spec.llm),
    roles: ownRole ? [...roles, ownRole] : roles,
    systemPrompt: purpose,
    style: style && describeStyle(style),
    tools: [tools, ...(given.tools ?? [])],
    memoryStore: chosenStore ?? ownStore,
    declared,
  };
  return { settings, ownStore };
}
