import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';

export type Span = [start: number, end: number];

export interface Inspection {
  flags: { label: string; spans: Span[] }[];
  /** Paths that the command would write to, as it spells them. */
  written: { path: string; spans: Span[] }[];
}

interface Findings extends Inspection {
  work: number;
}

interface Word {
  value: string;
  span: Span;
}

const MAX_INSPECTED = 64 * 1024;
const MAX_EXPANSIONS = 500;
const MAX_NESTING = 3;
/** Nested words are read again at each level, so a short command can take minutes. This is in characters read. */
const MAX_WORK = 512 * 1024;
const WORK_FOR_A_WORD = 20;
const ELEVATORS = ['sudo', 'doas', 'pkexec', 'su'];
const WRAPPERS = [
  ...ELEVATORS,
  'env',
  'command',
  'exec',
  'nohup',
  'nice',
  'time',
  'timeout',
  'xargs',
  'find',
  'busybox',
];
const SHELLS = ['sh', 'bash', 'zsh', 'dash', 'ksh', 'fish', 'eval', 'source', '.'];
const INTERPRETERS = ['python', 'python3', 'node', 'perl', 'ruby', 'php'];
const DOWNLOADERS = ['curl', 'wget'];
const COPIERS = ['cp', 'mv', 'ln', 'install', 'rsync'];
const KNOWN = ['rm', 'git', 'tee', 'sed', 'dd', ...SHELLS.slice(0, -1), ...INTERPRETERS, ...DOWNLOADERS, ...COPIERS];

const programOf = (word: Word | undefined): string => word?.value.split('/').at(-1) ?? '';
const isOption = (word: Word): boolean => word.value.startsWith('-');

export function inspectCommand(source: string): Inspection {
  const found: Findings = { flags: [], written: [], work: 0 };
  if (source.length > MAX_INSPECTED || source.split(/\$[({]/).length > MAX_EXPANSIONS)
    return { ...found, flags: [{ label: 'Too long to check for risks', spans: [] }] };
  try {
    inspectScript(source, found, 0);
  } catch {
    // Nested deeply enough, it runs out of work or of stack. Its prompt has to show all the same.
    found.flags.push({ label: 'Too tangled to check for risks', spans: [] });
  }
  return found;
}

/** A script inside a quoted word has offsets of its own, so its findings mark that whole word. */
function inspectScript(source: string, found: Findings, depth: number, within?: Span): void {
  const spanOf = (node: { pos: number; end: number }): Span =>
    within ?? [Math.min(node.pos, source.length), Math.min(node.end, source.length)];
  const wordsOf = ({ name, args }: Command): Word[] =>
    [...(name ? [name] : []), ...args].map((word) => {
      found.work += word.end - word.pos + WORK_FOR_A_WORD;
      if (found.work > MAX_WORK) throw new RangeError('Out of work.');
      return { value: word.type === 'Word' ? word.value : word.text, span: spanOf(word) };
    });
  const callsIn = (node: SyntaxNode): Word[][] => {
    const calls = node.type === 'Command' ? [unwrap(wordsOf(node))] : [];
    forEachChild(node, (child) => calls.push(...callsIn(child)));
    return calls;
  };

  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Redirect' && node.operator.includes('>') && node.operator !== '>&' && node.target) {
      found.written.push({ path: node.target.value, spans: [spanOf(node.target)] });
    }
    if (node.type === 'Pipeline') flagDownloadRun(node.commands.flatMap(callsIn), found);
    if (node.type === 'Command') {
      inspectCall(wordsOf(node), found, depth);
      // `sh -c "$(curl …)"` is a pipe written the other way round.
      if (SHELLS.includes(programOf(unwrap(wordsOf(node))[0]))) flagDownloadRun(callsIn(node).reverse(), found);
    }
    forEachChild(node, visit);
  };
  visit(parse(source));
}

/** The words from the program that a wrapper such as `sudo` or `xargs` would run. */
function unwrap(words: Word[]): Word[] {
  if (!WRAPPERS.includes(programOf(words[0]))) return words;
  const start = words.findIndex((word) => KNOWN.includes(programOf(word)));
  return start < 0 ? words : words.slice(start);
}

function flagDownloadRun(calls: Word[][], found: Findings): void {
  const from = calls.findIndex(([name]) => DOWNLOADERS.includes(programOf(name)));
  const runsItsInput = ([name, ...args]: Word[]): boolean =>
    SHELLS.includes(programOf(name)) || (INTERPRETERS.includes(programOf(name)) && args.every(isOption));
  const [downloader, runner] = [calls[from]?.[0], calls.slice(from + 1).find(runsItsInput)?.[0]];
  if (downloader && runner) found.flags.push({ label: 'Runs a download', spans: [downloader.span, runner.span] });
}

function inspectCall(words: Word[], found: Findings, depth: number): void {
  const flag = (label: string, marked: (Word | undefined)[]): void => {
    const present = marked.filter((word) => word !== undefined);
    if (present.length === marked.length) found.flags.push({ label, spans: present.map((word) => word.span) });
  };
  const write = (targets: Word[]): void => {
    found.written.push(...targets.map(({ value, span }) => ({ path: value.replace(/^of=/, ''), spans: [span] })));
  };
  const [name, ...args] = unwrap(words);
  const program = programOf(name);
  const argument = (pattern: RegExp): Word | undefined => args.find((word) => pattern.test(word.value));
  const operands = args.filter((word) => !isOption(word));

  if (WRAPPERS.includes(programOf(words[0])))
    flag('Runs as root', [words.find((word) => ELEVATORS.includes(programOf(word)))]);
  if (programOf(words[0]) === 'find') flag('Deletes a folder', [words.find((word) => word.value === '-delete')]);
  if (program === 'rm') flag('Deletes a folder', [name, argument(/^(-[a-zA-Z]*[rR]|--recursive)/)]);
  if (program === 'git' && argument(/^clean$/)) flag('Deletes a folder', [argument(/^-[a-zA-Z]*d/)]);
  if (program === 'git' && argument(/^push$/))
    flag('Rewrites remote history', [argument(/^(-[a-z]*f|--force|--mirror|\+.)/)]);
  if (program === 'tee' || program === 'rm') write(operands);
  if (COPIERS.includes(program) || (program === 'sed' && argument(/^(-[a-zA-Z]*i|--in-place)/)))
    write(operands.slice(-1));
  if (program === 'dd') write(args.filter((word) => word.value.startsWith('of=')));
  if (DOWNLOADERS.includes(program))
    write(args.filter((_, index) => /^(-[a-zA-Z]*o|--output)$/.test(args[index - 1]?.value ?? '')));
  if (depth < MAX_NESTING && SHELLS.includes(program) && (program === 'eval' || argument(/^-[a-z]*c/))) {
    for (const script of operands) inspectScript(script.value, found, depth + 1, script.span);
  }
}
