import type { Risk } from '@behalf/core';
import { z } from 'zod';
import { changedSinceRated } from './rating.js';
import { locate, type Place } from './workspace.js';

interface PathInput {
  readonly path: string;
}

/** The input that names a file. */
export const pathInput: z.ZodString = z.string().min(1).describe('From the workspace root, such as "src/index.ts"');

/** The input that names a folder, the root by default. */
export const folderInput: z.ZodDefault<z.ZodString> = z.string().default('.').describe('From the workspace root');

const rated = new WeakMap<object, Place>();

/** Where a call's path leads for the gate, which asks for the target and the risk in turn. One look serves both. */
export function placeToRate(root: string, input: object, path: string): Place {
  const place = rated.get(input) ?? locate(root, path);
  rated.set(input, place);
  return place;
}

/** Where a call's path leads now. Throws if that is not the place that the gate saw. */
export function placeToUse(root: string, input: object, path: string): Place {
  const place = locate(root, path);
  const before = rated.get(input) ?? place;
  rated.delete(input);
  if (before.absolute !== place.absolute) throw changedSinceRated(`"${path}" now leads to "${place.path}"`);
  return place;
}

/** The `risk` and `target` of a tool that acts on its `path`. */
export const actsOnPath = (
  root: string,
  riskOf: (place: Place) => Risk,
): { risk(input: PathInput): Risk; target(input: PathInput): string } => ({
  target: (input) => placeToRate(root, input, input.path).path,
  risk: (input) => riskOf(placeToRate(root, input, input.path)),
});
