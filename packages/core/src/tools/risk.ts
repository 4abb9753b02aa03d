import { BehalfError } from '../errors/behalf-error.js';

const LEVELS = {
  READ_ONLY: 'low',
  BUILD_TEST: 'medium',
  WRITE: 'medium',
  NETWORK: 'medium',
  DESTRUCTIVE: 'high',
  UNKNOWN: 'high',
  ESCALATION: 'refused',
} as const;

/** What a call can do. */
export type Risk = keyof typeof LEVELS;
export type RiskLevel = (typeof LEVELS)[Risk];

/** The risks by name. */
export const Risk = {
  READ_ONLY: 'READ_ONLY',
  BUILD_TEST: 'BUILD_TEST',
  WRITE: 'WRITE',
  NETWORK: 'NETWORK',
  DESTRUCTIVE: 'DESTRUCTIVE',
  UNKNOWN: 'UNKNOWN',
  ESCALATION: 'ESCALATION',
} as const satisfies { [R in Risk]: R };

/** The autonomy levels, from least to most. */
export const Autonomy = {
  MANUAL: 'MANUAL',
  CAUTIOUS: 'CAUTIOUS',
  SUPERVISED: 'SUPERVISED',
  FULL_AUTO: 'FULL_AUTO',
} as const;

/** How much runs without a person's approval. */
export type Autonomy = keyof typeof Autonomy;

const UNASKED: Record<Autonomy, readonly RiskLevel[]> = {
  MANUAL: [],
  CAUTIOUS: ['low'],
  SUPERVISED: ['low', 'medium'],
  FULL_AUTO: ['low', 'medium', 'high'],
};

/** Returns the risk of a tool. Throws `INVALID_RISK` for any other name, which a filter would not recognise. */
export function checkRisk(tool: string, risk: Risk): Risk {
  if (Object.hasOwn(LEVELS, risk)) return risk;
  throw new BehalfError(
    'INVALID_RISK',
    `Tool "${tool}" has the risk "${risk}", which does not exist. Use one of ${Object.keys(LEVELS).join(', ')}.`,
  );
}

/** The level of a risk. A name that is not a risk counts as high. */
export const riskLevel = (risk: Risk): RiskLevel => LEVELS[risk] ?? 'high';

/** Whether a call of this risk runs without approval. */
export const runsUnasked = (risk: Risk, autonomy: Autonomy): boolean => UNASKED[autonomy].includes(riskLevel(risk));

/** The more careful of two autonomy levels. */
export const lowerAutonomy = (a: Autonomy, b: Autonomy): Autonomy => (UNASKED[a].length <= UNASKED[b].length ? a : b);
