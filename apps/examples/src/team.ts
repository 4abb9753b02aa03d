import { AuthorityScope, ToolRegistry, textOf } from '@behalf/core';
import { AutoTeamBuilder } from '@behalf/intelligence';
import { utilityTools } from '@behalf/tools';
import { modelOr } from './model.js';

const subtasks = [
  { name: 'costs', description: 'Estimate the yearly cost', dependencies: [] },
  { name: 'risks', description: 'List the main risks', dependencies: [] },
  { name: 'advice', description: 'Weigh the two and advise', dependencies: ['costs', 'risks'] },
];
const agents = subtasks.map(({ name, description }) => ({ name, role: name, systemPrompt: description, tools: [] }));
const llm = modelOr(({ responseFormat, messages }) => {
  if (responseFormat?.type !== 'json_schema') return `Finished: ${textOf(messages[0]?.content ?? '')}`;
  return JSON.stringify(responseFormat.name === 'subtasks' ? { subtasks } : { agents });
});

const task = 'Advise a ten-person shop on whether to run its own mail server.';
// One budget for the planning and all the members.
const authorityScope = AuthorityScope.of({ maxTokens: 200_000 });
const planner = AutoTeamBuilder.builder()
  .llm(llm)
  .toolRegistry(new ToolRegistry(utilityTools()))
  .maxAgents(4)
  .authorityScope(authorityScope)
  .build();

const spec = await planner.buildTeam(task);
console.log(spec.toMermaid());

const team = spec.toGroup(planner.agentFactory, { authorityScope });
const answer = await team.chatWithEvents(task, (event) => {
  if (event.type === 'child-end') console.log(event.path?.join(' > '), event.result.status);
});
console.log(answer);
