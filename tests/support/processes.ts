import { spawnSync } from 'node:child_process';

/** Whether a process is running. One that has ended but was not collected is not. */
export function isRunning(pid: string): boolean {
  const { error, stdout, stderr } = spawnSync('ps', ['-o', 'stat=', '-p', pid.trim()], { encoding: 'utf8' });
  if (error || stderr) throw error ?? new Error(`ps cannot tell whether "${pid}" runs: ${stderr}`);
  return /^\s*[^Z\s]/.test(stdout);
}
