const agent = navigator.userAgent;

// An iPad says that it is a Mac, but no Mac has a touch screen.
const isIpad = /iPad/.test(agent) || (/Macintosh/.test(agent) && navigator.maxTouchPoints > 1);
export const isApplePhone = isIpad || /iPhone/.test(agent);
const isAndroid = /Android/.test(agent);
export const isPhone = isApplePhone || isAndroid;

export const isInstalled = (): boolean => matchMedia('(display-mode: standalone)').matches;

const firstIn = (names: Record<string, RegExp>): string | undefined =>
  Object.keys(names).find((name) => names[name]?.test(agent));

export function deviceName(): string {
  if (isApplePhone) return `${isIpad ? 'iPad' : 'iPhone'}${isInstalled() ? '' : ' (browser)'}`;
  // Chrome gives "K" for every model.
  if (isAndroid) return /Android [\d.]+; ([^;)]{2,})\)/.exec(agent)?.[1]?.replace(/ Build.*/, '') ?? 'Android';
  const browser = firstIn({ Firefox: /Firefox/, Edge: /Edg\//, Chrome: /Chrome/, Safari: /Safari/ }) ?? 'Browser';
  const system = firstIn({ Mac: /Macintosh/, Windows: /Windows/, Linux: /Linux|X11/ });
  return system ? `${browser} on ${system}` : browser;
}
