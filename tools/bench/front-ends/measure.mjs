import { cpuMs, median } from '../figures.mjs';

const ROUNDS = 7;

/** The median CPU time of each job in microseconds. The jobs take turns, and the first round only warms them up. */
export async function sideBySide(jobs, repeats) {
  const samples = jobs.map(() => []);
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [index, job] of jobs.entries()) {
      const start = cpuMs();
      for (let count = 0; count < repeats; count++) await job();
      if (round > 0) samples[index].push((1000 * (cpuMs() - start)) / repeats);
    }
  }
  return samples.map(median);
}

/** A model that calls `look` until the last of its steps, and remembers only its last request. */
export function instantModel(steps) {
  let calls = 0;
  return {
    async generate(request) {
      this.request = request;
      return ++calls % steps === 0
        ? { content: [{ type: 'text', text: 'Done.' }], finish: 'stop' }
        : { content: [{ type: 'tool-call', id: `c${calls}`, name: 'look', input: {} }], finish: 'tool-calls' };
    },
  };
}
