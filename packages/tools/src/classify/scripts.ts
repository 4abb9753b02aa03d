/** A regular expression that ends at the next bare `mark`, however a version of sed reads brackets. */
const patternTo = (mark: string): string =>
  String.raw`(?:[^${mark}\\[\n]|\\.|\[\^?[^${mark}\\[\]\n^][^${mark}\\[\]\n]*\])*`;
const substitution = (mark: string): string =>
  String.raw`s[${mark}]${patternTo(mark)}[${mark}](?:[^${mark}\\\n]|\\.)*[${mark}][gipI\d]*`;

const ADDRESS = String.raw`(?:\d+|\$|/${patternTo('/')}/)`;
const COMMAND = `(?:${ADDRESS}(?:,${ADDRESS})?)?(?:[pdq]|${[...'/|#'].map(substitution).join('|')})`;
const SED = new RegExp(`^${COMMAND}(?:; ?${COMMAND})*$`);

const ROW = String.raw`NR ?(?:==|[<>]=?) ?\d+`;
const FIELD = String.raw`(?:\$\d+|\$?NF|NR)`;
const AWK = new RegExp(String.raw`^(?:${ROW}(?: ?&& ?${ROW})? ?)?(?:\{ ?print(?: ${FIELD}(?:, ?${FIELD})*)? ?\})?$`);

/** The words with which a filter reads the environment or another file, or loops. After a dot they name a field. */
const JQ_REACHES = /(?<![.\w])(?:env|ENV|import|include|modulemeta|def|range|repeat|while|until|recurse)\b/;

/** Whether a sed script only picks lines and replaces text. Others can write files and run programs. */
export const isPlainSed = (script: string): boolean => SED.test(script);

/** Whether an awk program only picks rows and prints fields. */
export const isPlainAwk = (program: string): boolean => AWK.test(program);

/** Whether a jq filter works on its input alone. */
export const isPlainJq = (filter: string): boolean => !JQ_REACHES.test(filter);
