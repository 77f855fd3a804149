import { expect, test } from 'vitest';
import { allowedAddresses } from './guard.ts';

// The guard only compares addresses: nothing here opens a connection or asks a name server.
const resolvingTo =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));

test.each([
  '169.254.169.254',
  '2852039166',
  '0xA9.254.0.1',
  '[::ffff:169.254.169.254]',
  '[64:ff9b::a9fe:a9fe]',
  '[fe80::1]',
  '[fd00:ec2::254]',
  '100.100.100.200',
  'Metadata.Google.Internal.',
])('%s is refused', async (host) => {
  await expect(allowedAddresses(new URL(`http://${host}/`), resolvingTo('127.0.0.1'))).rejects.toThrow('link-local');
});

test('a name is refused if any of its addresses is', async () => {
  const resolve = resolvingTo('192.0.2.1', 'fe80::1%eth0');
  await expect(allowedAddresses(new URL('https://hooks.example/'), resolve)).rejects.toThrow('link-local');
});

test.each(['127.0.0.1', '192.168.1.20', '100.101.102.103', '::1'])('%s is allowed', async (address) => {
  expect(await allowedAddresses(new URL('http://nas.example/'), resolvingTo(address))).toMatchObject([{ address }]);
});
