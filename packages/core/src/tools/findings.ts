import type { Finding } from '../agent/validation-error.js';
import { TOOL_NAME, type Tool } from './tool.js';

/** What a provider would refuse in a list of tools. */
export function toolFindings(tools: readonly Tool[]): Finding[] {
  const findings: Finding[] = [];
  const error = (code: string, message: string): number => findings.push({ code, severity: 'error', message });
  const names = new Set<string>();
  for (const { name, parameters, run } of tools) {
    if (typeof run !== 'function' || !parameters) {
      error(
        'NOT_A_TOOL',
        `${name ? `"${name}"` : 'A value with no name'} is not a tool. Give what tool({ name, description, run }) or agent.asTool() returns, or a list of those.`,
      );
      continue;
    }
    if (names.has(name)) error('DUPLICATE_TOOL', `Two tools are named "${name}". Rename one of them.`);
    if (typeof name !== 'string' || !TOOL_NAME.test(name)) {
      error('ILLEGAL_TOOL_NAME', `The tool name "${name}" is not allowed. Use 1 to 64 letters, digits, "_" and "-".`);
    }
    if (parameters.type !== 'object') error('INVALID_SCHEMA', `The input of tool "${name}" must be an object schema.`);
    names.add(name);
  }
  return findings;
}
