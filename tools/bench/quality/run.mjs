// How good a real model's plans are, and what each reasoning strategy does for its answers.
// BEHALF_MODEL=provider:model names the model, and BEHALF_BASE_URL its endpoint. Options: --problems=10 (of each kind)
import { parseArgs } from 'node:util';
import { AgentBuilder, AuthorityScope, LLMClientFactory, LocalIdentityProvider, registry } from '@behalf/core';
import { AutoTeamBuilder, plugin } from '@behalf/intelligence';
import { printTable } from '../figures.mjs';
import { gradePlan, TASKS, toolRegistry } from './plans.mjs';
import { KINDS, numberIn, problemsOf } from './problems.mjs';

const { BEHALF_MODEL, BEHALF_BASE_URL } = process.env;
if (!BEHALF_MODEL) {
  console.log(
    'Nothing was measured: this suite needs a real model. Set BEHALF_MODEL, as in BEHALF_MODEL=ollama:qwen3:8b.',
  );
  process.exit(0);
}
const { values } = parseArgs({ options: { problems: { type: 'string', default: '10' } }, strict: false });
const count = Number(values.problems);
if (!Number.isInteger(count) || count < 1)
  throw new Error(`--problems must be a whole number from 1, not ${values.problems}.`);

const providers = await Promise.all(['openai', 'anthropic', 'ollama'].map((name) => import(`@behalf/${name}`)));
registry.use(plugin, ...providers.map((provider) => provider.plugin));
const client = await LLMClientFactory.fromId(BEHALF_MODEL, { baseURL: BEHALF_BASE_URL || undefined }).load();
let calls = 0;
const generate = client.generate.bind(client);
const llm = Object.create(client, {
  generate: {
    value: (...call) => {
      calls++;
      return generate(...call);
    },
  },
});
/** A model that cannot be reached has not been measured, so only its own mistakes are scored. */
function tolerate(error) {
  if (!['INVALID_PLAN', 'STEP_LIMIT', 'REPEATED_FAILURE', 'OUTPUT_LIMIT', 'MODEL_REFUSED'].includes(error.code))
    throw error;
}

const planner = new AutoTeamBuilder({ llm, toolRegistry });
const grades = [];
for (const expected of TASKS) {
  calls = 0;
  const spec = await planner.buildTeam(expected.task).catch(tolerate);
  grades.push(spec ? { valid: true, direct: calls === 2, ...gradePlan(spec, expected) } : {});
}
const share = (field) => `${grades.filter((grade) => grade[field]).length}/${grades.length}`;
console.log(`Plans by ${BEHALF_MODEL}, against model-labelled tasks.`);
printTable(
  ['Valid', 'In two calls', 'Every needed tool', 'No other tool', 'In order'],
  [['valid', 'direct', 'complete', 'minimal', 'ordered'].map(share)],
);

const rows = [];
for (const strategy of [undefined, ...Object.keys(plugin.provides.strategy)]) {
  calls = 0;
  let tokens = 0;
  const scores = [];
  for (const kind of Object.keys(KINDS)) {
    let right = 0;
    for (const { question, answer, tools = [] } of problemsOf(kind, count)) {
      const builder = AgentBuilder.create()
        .llm(llm)
        .systemPrompt('Solve the problem. End your reply with the number that answers it.')
        .tools(tools)
        .principalProvider(new LocalIdentityProvider())
        .authorityScope(AuthorityScope.unrestricted());
      const { error, text, usage } = await (strategy ? builder.reasoningStrategy(strategy) : builder)
        .build()
        .run(question);
      if (error) tolerate(error);
      else if (numberIn(text) === answer) right++;
      tokens += usage.totalTokens;
    }
    scores.push(`${right}/${count}`);
  }
  const asked = count * scores.length;
  rows.push([strategy ?? 'none', ...scores, (calls / asked).toFixed(1), Math.round(tokens / asked)]);
}
console.log('\nCorrect answers to generated problems.');
printTable(['Strategy', ...Object.keys(KINDS), 'Calls a problem', 'Tokens a problem'], rows);
