import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod/mini';
import { attempt, readIfPresent, realTarget, writeAtomically } from './files.ts';
import { findProgram, isExecutable, type Ran, run } from './run.ts';

const MAC_APP = '/Applications/Tailscale.app/Contents/MacOS/Tailscale';
const HTTPS_PORTS = [443, ...Array.from({ length: 20 }, (_, index) => 8443 + index)];

const statusSchema = z.object({
  BackendState: z.string(),
  CertDomains: z.nullish(z.array(z.string())),
  Self: z.nullish(z.object({ DNSName: z.string() })),
});
const listenersShape = {
  TCP: z.nullish(z.record(z.string(), z.unknown())),
  Web: z.nullish(
    z.record(z.string(), z.object({ Handlers: z.record(z.string(), z.object({ Proxy: z.optional(z.string()) })) })),
  ),
  AllowFunnel: z.nullish(z.record(z.string(), z.boolean())),
};
const serveSchema = z.object({
  ...listenersShape,
  Foreground: z.nullish(z.record(z.string(), z.object(listenersShape))),
});
const mountSchema = z.object({ httpsPort: z.number(), target: z.string() });

type ServeConfig = z.infer<typeof serveSchema>;
type Mount = z.infer<typeof mountSchema>;

/** Either the HTTPS address, or what is in the way and how to mend it. */
export type Served = { url: string } | { problem: string; canMount?: boolean };

function tailscale(args: string[]): Promise<Ran> | undefined {
  const found = findProgram('tailscale') ?? [MAC_APP].find(isExecutable);
  // The macOS app does not work when it is run through a link.
  const program = found && realTarget(found) === MAC_APP ? MAC_APP : found;
  return program ? run(program, args, { timeoutMs: 10_000, env: { TAILSCALE_BE_CLI: '1' } }) : undefined;
}

async function readServeConfig(): Promise<ServeConfig | undefined> {
  const ran = await tailscale(['serve', 'status', '--json']);
  return ran?.ok ? attempt(() => serveSchema.parse(JSON.parse(ran.stdout) ?? {})) : undefined;
}

function proxyOn(config: ServeConfig | undefined, host: string, port: number): string | undefined {
  return config?.Web?.[`${host}:${port}`]?.Handlers['/']?.Proxy;
}

function isFunnelled(config: ServeConfig, port: number): boolean {
  return Object.entries(config.AllowFunnel ?? {}).some(([address, open]) => open && address.endsWith(`:${port}`));
}

function isFree(config: ServeConfig, port: number): boolean {
  return [config, ...Object.values(config.Foreground ?? {})].every(
    (part) => !part.TCP?.[port] && !isFunnelled(part, port),
  );
}

/** This machine's name on the tailnet, if Tailscale is ready to serve HTTPS. */
async function readHost(): Promise<{ host: string } | { problem: string }> {
  const ran = await tailscale(['status', '--json']);
  if (!ran)
    return {
      problem:
        'Tailscale is not installed. Install it on this machine and on the phone: https://tailscale.com/download',
    };
  const status = attempt(() => statusSchema.parse(JSON.parse(ran.stdout)));
  if (!status) return { problem: `Tailscale did not answer. Is its service running? ${ran.stderr.trim()}` };
  if (status.BackendState !== 'Running')
    return { problem: `Tailscale is not connected (${status.BackendState}). Run: tailscale up` };
  if (!status.CertDomains?.length || !status.Self) {
    return {
      problem:
        'HTTPS is not enabled for your tailnet. Turn on MagicDNS and HTTPS at https://login.tailscale.com/admin/dns',
    };
  }
  return { host: status.Self.DNSName.replace(/\.$/, '') };
}

const targetFor = (webPort: number): string => `http://127.0.0.1:${webPort}`;
const readMount = (file: string): Mount | undefined =>
  attempt(() => mountSchema.parse(JSON.parse(readIfPresent(file) ?? '')));

/**
 * Where our mount is, or can go. `serve --bg` overwrites without a word, so that is a free port or our own mount.
 * The port is kept for good: a new origin would orphan installed apps.
 */
async function findPlace(
  target: string,
  mountFile: string,
): Promise<{ host: string; httpsPort: number; url: string; mounted: boolean } | { problem: string }> {
  const ready = await readHost();
  if ('problem' in ready) return ready;
  const { host } = ready;
  const config = await readServeConfig();
  if (!config)
    return {
      problem: 'Tailscale’s serve config could not be read, so it was left alone. Check: tailscale serve status',
    };

  const kept = readMount(mountFile);
  const isOurs = (port: number): boolean =>
    [target, kept?.target ?? target].includes(proxyOn(config, host, port) ?? '');
  const httpsPort =
    kept?.httpsPort ??
    HTTPS_PORTS.find((port) => isOurs(port) && !isFunnelled(config, port)) ??
    HTTPS_PORTS.find((port) => isFree(config, port));
  if (httpsPort === undefined)
    return { problem: 'Tailscale Serve has no free HTTPS port. Check: tailscale serve status' };
  if (!isOurs(httpsPort) && !isFree(config, httpsPort)) {
    return {
      problem: `Something else now uses Tailscale port ${httpsPort}, which your devices were paired on. Free it, or delete ${mountFile} and pair them again.`,
    };
  }
  return {
    host,
    httpsPort,
    url: new URL(`https://${host}:${httpsPort}`).origin,
    mounted: proxyOn(config, host, httpsPort) === target,
  };
}

/** Changes nothing. */
export async function checkTailscale(webPort: number, mountFile: string): Promise<Served> {
  const place = await findPlace(targetFor(webPort), mountFile);
  if ('problem' in place) return place;
  return place.mounted
    ? { url: place.url }
    : { problem: 'Tailscale Serve is not in front of the companion. Run: needsyou setup', canMount: true };
}

export async function serveOverTailscale(webPort: number, mountFile: string): Promise<Served> {
  const target = targetFor(webPort);
  const place = await findPlace(target, mountFile);
  if ('problem' in place) return place;
  const { host, httpsPort, url, mounted } = place;
  if (!mounted) {
    const ran = await tailscale(['serve', '--bg', `--https=${httpsPort}`, target]);
    // It can exit 0 having done nothing, so only the config counts.
    if (proxyOn(await readServeConfig(), host, httpsPort) !== target) return { problem: explainFailure(ran) };
  }
  mkdirSync(dirname(mountFile), { recursive: true, mode: 0o700 });
  writeAtomically(mountFile, JSON.stringify({ httpsPort, target }), 0o600);
  return { url };
}

/** Resolves to what stood in the way, if anything. The port stays on record, so that paired devices work again after a new setup. */
export async function unmountTailscale(mountFile: string): Promise<string | undefined> {
  const kept = readMount(mountFile);
  if (!kept) return undefined;
  const isMounted = async (): Promise<boolean | undefined> => {
    const config = await readServeConfig();
    return (
      config &&
      Object.entries(config.Web ?? {}).some(
        ([address, { Handlers }]) => address.endsWith(`:${kept.httpsPort}`) && Handlers['/']?.Proxy === kept.target,
      )
    );
  };
  const off = ['serve', `--https=${kept.httpsPort}`, '--set-path=/', 'off'];
  if (await isMounted()) await tailscale(off);
  return (await isMounted()) === false
    ? undefined
    : `The Tailscale mount may still be there. Remove it with: tailscale ${off.join(' ')}`;
}

function explainFailure(ran: Ran | undefined): string {
  const output = `${ran?.stdout}\n${ran?.stderr}`;
  if (output.includes('serve config denied'))
    return 'Tailscale needs your permission once. Run: sudo tailscale set --operator=$USER';
  const link = /https:\/\/login\.\S+/.exec(output)?.[0];
  return link
    ? `Serve is not enabled on your tailnet. Enable it at ${link}`
    : `Tailscale Serve did not start: ${output.trim()}`;
}
