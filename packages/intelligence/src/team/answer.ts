import { opensWith, quoted, quotes, sections } from '../prompts/sections.js';
import { endsOf } from './graph.js';
import { isAssigned, type Member } from './member.js';
import { describeGaps } from './report.js';
import { type Job, resultsOf } from './rounds.js';

/** The team's answer, as the part that each author wrote. */
interface Answer {
  readonly parts: Map<Member, string>;
  /** Whether a lead has spoken for the whole team. */
  readonly led: boolean;
}

/** One part as it is, or several under their authors' names. */
export function wordsOf({ parts }: Answer): string {
  const all = [...parts];
  return all.map(([{ name }, text]) => (all.length > 1 ? `## ${name}\n\n${text}` : text)).join('\n\n');
}

/** The workers whose finished work no later work has taken up. */
function lastWords({ lineup, formation, results, crew }: Job): Member[] {
  const finished = lineup.workers.filter(({ name }) => results.has(name));
  if (formation !== 'SEQUENTIAL' && formation !== 'ROUND_ROBIN') return endsOf(finished);
  // In turns, a member with no subtask of its own carries on from the one before.
  const lastSound = finished.findLast((worker) => crew.isSound(worker));
  if (formation === 'ROUND_ROBIN' && lastSound && !finished.some(isAssigned)) return [lastSound];
  const carriedOn = new Set(finished.map((worker, index) => !isAssigned(worker) && finished[index - 1]));
  return endsOf(finished).filter((worker) => !carriedOn.has(worker));
}

/** Has a lead write the answer from the workers' results. With no lead, the results that end the work are the answer. */
export async function compose(job: Job): Promise<Answer> {
  const { crew, lineup, formation, briefing, results } = job;
  const authors = lastWords(job);
  const parts = new Map(authors.map((author) => [author, results.get(author.name) ?? '']));
  const leads = lineup.leads.filter((lead) => crew.isSound(lead));
  if (authors.length === 0) return { parts, led: false };
  const gaps = lineup.workers.filter((worker) => !crew.isSound(worker)).map((worker) => crew.reportOn(worker));
  // A lead whose own work comes last has everything before it already.
  if (authors.length === 1 && authors[0] === leads[0] && gaps.length === 0) return { parts, led: true };

  const prompt = sections(
    briefing,
    quotes("The members' results:", resultsOf(job, lineup.workers)),
    gaps.length > 0 && `This work is missing. Say so, and do not make it up: ${describeGaps(gaps)}.`,
    formation === 'DEBATE'
      ? 'Judge the debate: weigh the arguments, and give the answer that holds up best.'
      : "Write the team's final answer to the task from these results. Leave out nothing that the task asks for.",
  );
  // A lead that has done its share of the work must not do it again.
  const merged = await crew.askAny(leads, ({ name }) => ({ key: 'merge', prompt, tools: !results.has(name) }));
  return merged ? { parts: new Map([merged]), led: true } : { parts, led: false };
}

/** Puts the answer to the reviewers, and has its authors revise it in place. Gives the objections that still stand. */
export async function review(job: Job, answer: Answer, maxRevisions: number): Promise<[string, string][]> {
  const { crew, lineup, briefing, results } = job;
  for (let revision = 0; ; revision++) {
    const reviewers = lineup.withRole('REVIEWER').filter((each) => crew.isSound(each));
    if (reviewers.length === 0 || answer.parts.size === 0) return [];
    const verdicts = await crew.askAll(reviewers, {
      key: `review-${revision}`,
      prompt: sections(
        briefing,
        `The answer to review:\n${quoted('the team', wordsOf(answer))}`,
        'If it does the task, reply with the one word APPROVED. Otherwise begin with REVISE, and say what must change.',
      ),
    });
    const objections = [...verdicts].filter(([, verdict]) => !opensWith(verdict, 'APPROVED'));
    if (objections.length === 0 || revision === maxRevisions) return objections;
    const authors = [...answer.parts.keys()].filter((author) => crew.isSound(author));
    const revised = await crew.askAll(authors, {
      key: `revise-${revision}`,
      prompt: sections(
        briefing,
        quotes('The review:', objections),
        'Revise what you wrote, and give the whole of it again.',
      ),
    });
    if (revised.size === 0) return objections;
    for (const author of authors) {
      const text = revised.get(author.name);
      if (text === undefined) continue;
      answer.parts.set(author, text);
      if (!answer.led) results.set(author.name, text);
    }
  }
}
