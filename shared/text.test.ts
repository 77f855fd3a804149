import { expect, test } from 'vitest';
import { cut, cutBytes, revealHidden } from './text.ts';

test('hidden and reordering characters are named', () => {
  expect(revealHidden('a\u202Eb\u200Bc\u001b[2Kd\re\u00A0f')).toBe('a‹U+202E›b‹U+200B›c‹U+001B›[2Kd‹U+000D›e‹U+00A0›f');
});

test('emoji, joining scripts and ordinary line ends are left alone', () => {
  const text = '👩‍💻 ❤️ 1️⃣ می\u200Cخواهم\tשלום\r\n日本語';
  expect(revealHidden(text)).toBe(text);
});

test('a cut never splits a character, and is bounded however the text is made', () => {
  expect(cut('🇯🇵🇯🇵🇯🇵🇯🇵', 3)).toBe('🇯🇵🇯🇵…');
  expect(cut('🇯🇵🇯🇵🇯🇵', 3)).toBe('🇯🇵🇯🇵🇯🇵');
  expect(cut(`a${'\u0301'.repeat(10_000)}`, 10)).toBe('…');
  expect(cutBytes('ab😀', 5)).toBe('ab');
});
