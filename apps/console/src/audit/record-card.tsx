import type { LiabilityRecord } from '@behalf/core';
import type { ReactElement } from 'react';
import { LEVELS, RISKS } from '../approval/risk.js';
import { CallName, Status } from '../calls/status.js';
import { asJson, iconOf, LOOKS } from '../calls/wording.js';
import { Verbatim } from '../ui/exact.js';
import { Facts } from '../ui/facts.js';
import { Fold } from '../ui/fold.js';
import { formatTime } from '../ui/format.js';

function authorityOf({ decision, rule, approver }: LiabilityRecord): string {
  if (approver) return `${decision === 'allow' ? 'Approved' : 'Denied'} by ${approver}`;
  return `${decision === 'allow' ? 'Allowed' : 'Refused'}${rule ? ` by rule: ${rule}` : ''}`;
}

/** Who did what, on whose say, and how it ended. */
export function RecordCard({ record }: { readonly record: LiabilityRecord }): ReactElement {
  const { action, input, outcome, risk, path = [] } = record;
  const Icon = iconOf(action);
  const summary = (
    <>
      <Icon />
      <CallName name={[...path, action].join(' › ')} input={input} />
      <span className="took roomy">{authorityOf(record)}</span>
      <Status of={outcome} />
    </>
  );
  const facts = {
    Time: formatTime(record.time),
    Agent: record.agentId,
    Decision: authorityOf(record),
    Risk: risk && `${LEVELS[RISKS[risk].level].label}: ${RISKS[risk].does}`,
    Reason: record.reason,
    Targets: record.targets?.join(', '),
    Principals: record.delegationChain.join(' › '),
    'Journal entry': `${record.seq}`,
  };
  return (
    <div className={`call ${LOOKS[outcome].tone}`}>
      <Fold className="card" summary={summary}>
        <div className="call-detail" tabIndex={0}>
          <Facts of={facts} />
          <Verbatim text={asJson(input)} />
        </div>
      </Fold>
    </div>
  );
}
