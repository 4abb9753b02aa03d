import { matchesPattern } from '../authority/pattern.js';
import { hasDeclarations } from '../config/configure.js';
import { BehalfError } from '../errors/behalf-error.js';
import { log } from '../errors/logger.js';
import { clientOf } from '../model/factory.js';
import { formatOf } from '../model/output.js';
import { toMillis } from '../time/duration.js';
import { toolFindings } from '../tools/findings.js';
import { Autonomy } from '../tools/risk.js';
import type { Tool } from '../tools/tool.js';
import type { AgentSettings } from './settings.js';
import { AgentValidationError, type Finding } from './validation-error.js';

/** Without these the agent could not run at all, or not accountably. */
const UNRELAXABLE: ReadonlySet<string> = new Set([
  'MISSING_PRINCIPAL',
  'MISSING_SCOPE',
  'INVALID_SETTING',
  'INVALID_DURATION',
  'INVALID_MODEL_ID',
  'NOT_A_TOOL',
]);

const error = (code: string, message: string): Finding => ({ code, severity: 'error', message });

const unless = (sound: unknown, code: string, message: string): Finding[] => (sound ? [] : [error(code, message)]);

function thrownBy(check: () => unknown): Finding[] {
  try {
    check();
    return [];
  } catch (thrown) {
    const { code, message } = BehalfError.from(thrown, 'INVALID_SETTING');
    return [error(code, message)];
  }
}

const count = (name: string, value: number | undefined): Finding[] =>
  unless(value === undefined || value >= 1, 'INVALID_SETTING', `${name} must be at least 1, not ${value}.`);

/** From JavaScript, a bare function or another object would be taken and then never called. */
const shaped = (given: unknown, members: readonly string[], advice: string): Finding[] =>
  unless(given == null || members.some((member) => Object(given)[member]), 'INVALID_SETTING', advice);

export function authorityFindings(settings: AgentSettings): Finding[] {
  return [
    ...unless(
      settings.principal?.id || settings.principalProvider,
      'MISSING_PRINCIPAL',
      'An agent needs a principal. Call .principal(new LocalIdentityProvider().issue({ ... })), or .principalProvider(new LocalIdentityProvider()).',
    ),
    ...unless(
      settings.authorityScope?.authority,
      'MISSING_SCOPE',
      "An agent needs an authority scope. Call .authorityScope(AuthorityScope.of({ ... })), or give it AuthorityScope.unrestricted('1h').",
    ),
  ];
}

/** What is wrong with the settings, apart from the tools. */
export function settingFindings(settings: AgentSettings): Finding[] {
  const { roles = [], knowledge = [], fallback = [], autonomy, model, summarize } = settings;
  const known = new Set(knowledge.map(({ name }) => name));
  const named = hasDeclarations(settings) ? [] : Object.values(settings.actionKnowledge ?? {}).flat();
  return [
    ...authorityFindings(settings),
    ...unless(
      roles.length > 0 || settings.systemPrompt?.trim() || settings.renderers?.length,
      'MISSING_ROLE',
      'An agent needs a role or a system prompt. Call .role(...) or .systemPrompt(...).',
    ),
    ...roles.flatMap(({ name }, index) =>
      unless(
        roles.findIndex((role) => role.name === name) === index,
        'DUPLICATE_ROLE',
        `Two roles are named "${name}". Rename one of them.`,
      ),
    ),
    ...unless(
      settings.id || !settings.memoryStore?.journal?.persistent,
      'UNSTABLE_ID',
      'A persistent store needs an agent with a stable id, or its sessions could not be found after a restart. Call .id(...).',
    ),
    ...shaped(settings.liabilitySink, ['record'], 'A liability sink is an object with a record(record) method.'),
    ...shaped(
      settings.memoryStore,
      ['journal'],
      'A store must be a MemoryStore. Wrap a journal in new MemoryStore(journal).',
    ),
    ...(settings.middleware ?? []).flatMap((layer) =>
      shaped(layer, ['run', 'model', 'tool'], 'A middleware is an object with a run, model or tool method.'),
    ),
    ...count('maxSteps', settings.maxSteps),
    ...count('maxContextTokens', settings.maxContextTokens),
    ...unless(settings.tenantId !== '', 'INVALID_SETTING', 'tenantId must not be empty.'),
    ...unless(
      autonomy === undefined || Object.hasOwn(Autonomy, autonomy),
      'INVALID_SETTING',
      `"${autonomy}" is not an autonomy level. The levels are ${Object.keys(Autonomy).join(', ')}.`,
    ),
    ...[settings.idleTimeoutMs, settings.approvalTimeout].flatMap((duration) =>
      thrownBy(() => toMillis(duration ?? 0)),
    ),
    ...[model, ...fallback, summarize].flatMap((each) =>
      typeof each === 'string'
        ? thrownBy(() => clientOf(each))
        : typeof each === 'boolean'
          ? []
          : shaped(each, ['generate'], "A model is 'provider:name', or a client with a generate method."),
    ),
    ...thrownBy(() => formatOf(settings.responseFormat)),
    ...knowledge.flatMap((entry) =>
      unless(
        entry.kind === 'search'
          ? typeof entry.search === 'function'
          : entry.kind === 'direct' && 'path' in entry !== 'text' in entry,
        'INVALID_SETTING',
        `The knowledge "${entry.name}" must be { kind: 'direct', path or text } or { kind: 'search', search }.`,
      ),
    ),
    ...named.flatMap((name) =>
      unless(
        known.has(name),
        'UNKNOWN_KNOWLEDGE',
        `There is no knowledge entry "${name}". The entries are: ${[...known].join(', ') || 'none'}.`,
      ),
    ),
  ];
}

/** An early word of a name in a scope's `inputs` that may be misspelt. The gate runs no call if it is nobody's tool. */
function unusedInputRules({ authorityScope }: AgentSettings, tools: readonly Tool[]): Finding[] {
  const patterns = authorityScope?.authority?.own.rings.flatMap(({ inputs }) => inputs.map(([pattern]) => pattern));
  return (patterns ?? [])
    .filter((pattern) => !tools.some((each) => matchesPattern(pattern, each.name)))
    .map((pattern) => ({
      code: 'UNUSED_INPUT_RULE',
      severity: 'warning',
      message: `The scope bounds the input of "${pattern}", which is none of this agent's tools. Check the name, or call .relaxValidation('UNUSED_INPUT_RULE') if it is a child's or another agent's.`,
    }));
}

/** What is wrong with an agent's tools. `complete`: no toolset is still to be loaded. */
export function agentToolFindings(settings: AgentSettings, tools: readonly Tool[], complete: boolean): Finding[] {
  const confirming =
    settings.toolCallFilter || settings.approver ? [] : tools.filter((each) => each.requiresConfirmation);
  const actions = complete ? Object.keys(settings.actionKnowledge ?? {}) : [];
  return [
    ...toolFindings(tools),
    ...actions.flatMap((action) =>
      unless(
        tools.some(({ name }) => name === action),
        'UNKNOWN_ACTION',
        `Knowledge is bound to the action "${action}", which the agent does not have.`,
      ),
    ),
    ...(complete ? unusedInputRules(settings, tools) : []),
    ...confirming.map(
      ({ name }): Finding => ({
        code: 'CONFIRMATION_WITHOUT_FILTER',
        severity: 'warning',
        message: `The tool "${name}" requires confirmation, and the agent has no toolCallFilter or approver. A run that calls it pauses until decide() is called. If that is meant, call .relaxValidation('CONFIRMATION_WITHOUT_FILTER').`,
      }),
    ),
  ];
}

/** Throws the errors as one, and logs each warning that `said` does not hold yet. */
export function report(findings: readonly Finding[], { relaxed = [] }: AgentSettings, said: Set<string>): void {
  const standing = findings.filter(({ code }) => UNRELAXABLE.has(code) || !relaxed.includes(code));
  const errors = standing.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new AgentValidationError(errors);
  for (const { code, message } of standing) {
    if (!said.has(message)) log('warn', { code, message });
    said.add(message);
  }
}
