import type { LiabilityRecord } from '@behalf/core';

const COLUMNS: readonly (keyof LiabilityRecord)[] = [
  ...([
    'time',
    'id',
    'sessionId',
    'seq',
    'agentId',
    'path',
    'principal',
    'fingerprint',
    'delegationChain',
    'tenant',
  ] as const),
  ...(['action', 'input', 'targets', 'risk', 'decision', 'rule', 'reason', 'approver', 'outcome'] as const),
];

/** Records as CSV. A cell that a spreadsheet would take for a formula is marked as text. */
export async function recordsAsCsv(records: readonly LiabilityRecord[]): Promise<string> {
  const { default: papa } = await import('papaparse');
  const cell = (value: unknown): unknown => (typeof value === 'object' ? JSON.stringify(value) : value);
  const data = records.map((record) => COLUMNS.map((column) => cell(record[column])));
  return papa.unparse({ fields: [...COLUMNS], data }, { escapeFormulae: /^[=+\-@\t\r]/ });
}

export function download(name: string, type: string, text: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
