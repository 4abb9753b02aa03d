import { describeModel, ModelChoice, noModel } from '../model/model-choice.js';
import type { Action } from '../program/commands.js';
import { EXIT } from '../program/exit-status.js';
import { twinOf } from '../program/flags.js';
import { atMostOne } from '../setup/usage-error.js';
import { paint, stderr, stdout } from '../terminal/output.js';

export const model: Action = async (flags, [id]) => {
  atMostOne({ 'A model': id, '--forget': flags.forget });
  const given = process.env[twinOf('model')]?.trim();
  const models = new ModelChoice({ ...flags, model: given });
  if (flags.forget) {
    models.forget();
    stdout.line('No model is remembered now.');
    return EXIT.done;
  }
  const chosen = await (id === undefined ? models.current() : models.choose(id, flags.baseUrl));
  if (!chosen) throw noModel();
  stdout.line(describeModel(chosen));
  if (given) stderr.line(paint('yellow', 'warning: '), 'BEHALF_MODEL is set, and comes first.');
  return EXIT.done;
};
