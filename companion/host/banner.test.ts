import { expect, test } from 'vitest';
import { bannerArguments } from './banner.ts';

const banner = { title: '-e "; do shell script "id', body: `'; $(id) <b>&\\n`, urgent: true, silent: false };

test('on macOS the text is an argument, and no part of the script', () => {
  const args = bannerArguments('osascript', banner);
  expect(args.slice(args.indexOf('--'))).toEqual(['--', banner.title, banner.body]);
  expect(args.slice(0, args.indexOf('--')).join()).not.toContain('shell script');
});

test('on WSL the text travels as base64', () => {
  const texts = bannerArguments('powershell.exe', banner).slice(-2);
  expect(texts.join('')).toMatch(/^('[A-Za-z0-9+/=]+'){2}$/);
  expect(texts.map((text) => Buffer.from(text, 'base64').toString())).toEqual([banner.title, banner.body]);
});

test('on Linux markup and escapes stay text', () => {
  expect(bannerArguments('notify-send', banner).slice(-3)).toEqual([
    '--',
    banner.title,
    `'; $(id) &lt;b&gt;&amp;\\\\n`,
  ]);
});
