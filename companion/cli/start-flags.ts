export interface StartOptions {
  port: number;
  tailscale: boolean;
  publicUrl?: string;
  titleHostname?: string;
}

/** The flags that would start a companion this way again. */
export function startFlags({ port, tailscale, publicUrl, titleHostname }: StartOptions): string[] {
  return [
    '--port',
    String(port),
    ...(tailscale ? [] : ['--no-tailscale']),
    ...(publicUrl ? ['--public-url', publicUrl] : []),
    ...(titleHostname ? ['--title-hostname', titleHostname] : []),
  ];
}
