import type { AskContent, Risk } from '../../shared/model.ts';
import { HIDDEN_CHARACTERS } from '../../shared/text.ts';
import { inspectCommand, type Span } from './shell-risks.ts';

/** Where an ask takes effect. All paths have their links resolved. */
export interface Surroundings {
  project: string;
  /** Fragments of a path that mark it as some agent's configuration. */
  agentConfig: string[];
  /** The real place that a path, as the agent wrote it, leads to. */
  resolve(path: string): string;
}

const MAX_SPANS = 200;
const CREDENTIALS =
  /\/(\.(ssh|aws|gnupg|kube|docker|azure|config\/(gcloud|gh))(\/|$)|(\.env(\.(?!example|sample|template)[^/]+)?|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|id_(rsa|ecdsa|ed25519)|[^/]+\.(pem|p12|key))$)/;
const GIT_HOOKS = /\/(\.git\/((.+\/)?hooks(\/|$)|config$)|\.husky\/|\.githooks\/)/;
const HARMLESS_DEVICES = /^\/dev\/(null|stdout|stderr|tty|fd\/\d+)$/;

/** Hints at what could go wrong if a permission is given. They are no sandbox. */
export function assessRisks(content: AskContent, around: Surroundings): Risk[] {
  if (content.kind !== 'permission') return [];
  const found = new Map<string, Span[]>();
  const flag = (label: string, spans: Span[]): void => {
    found.set(label, [...(found.get(label) ?? []), ...spans].slice(0, MAX_SPANS));
  };
  const writes: { path: string; spans: Span[] }[] = content.path ? [{ path: content.path, spans: [] }] : [];

  if (content.format === 'command') {
    const { flags, written } = inspectCommand(content.detail);
    for (const { label, spans } of flags) flag(label, spans);
    writes.push(...written);
  }
  for (const { path, spans } of writes) {
    for (const label of writeRisks(path, around)) flag(label, spans);
  }
  if (`${content.path ?? ''}\n${content.detail}`.search(HIDDEN_CHARACTERS) >= 0) flag('Has hidden characters', []);
  return [...found].map(([label, spans]) => ({ label, spans }));
}

function writeRisks(written: string, { project, agentConfig, resolve }: Surroundings): string[] {
  if (HARMLESS_DEVICES.test(written)) return [];
  const real = resolve(written);
  // A link can hide a telling name as well as lead to one.
  const names = [real, `/${written}`];
  return [
    !`${real}/`.startsWith(`${project}/`) && 'Writes outside the project',
    names.some((name) => CREDENTIALS.test(name)) && 'Writes to credentials',
    names.some((name) => GIT_HOOKS.test(name)) && 'Changes git hooks',
    names.some((name) => agentConfig.some((part) => `${name}/`.includes(part))) && 'Changes agent configuration',
  ].filter((label) => label !== false);
}
