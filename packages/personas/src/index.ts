export { agentFromDir, type Persona, type PersonaOptions } from './agent-from-dir.js';
export { composeSoul } from './folder/soul.js';
export { type InitOptions, initPersona } from './folder/starter.js';
export type { Clock } from './heartbeat/clock.js';
export { type Heartbeat, type HeartbeatOptions, startHeartbeat } from './heartbeat/heartbeat.js';
export { heartbeatPrompt, isAllClear } from './heartbeat/prompt.js';
export { inspectPersona, type PersonaReport } from './inspect-persona.js';
export { type MemoryOptions, memoryTool } from './memory/memory-tool.js';
