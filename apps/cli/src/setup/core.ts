import { registry, setLogger } from '@behalf/core';
import { paint, stderr } from '../terminal/output.js';
import { packageFolder } from './installed.js';

/** Takes over core's log. Plugins are found among the command's own dependencies, so that no workspace can supply one. */
export function setUpCore(): void {
  registry.setRoot(packageFolder('@behalf/cli'));
  setLogger((level, { message }) =>
    stderr.line(level === 'warn' ? paint('yellow', 'warning: ') : paint('red', 'error: '), message),
  );
}
