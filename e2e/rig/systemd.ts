/** A stand-in `systemctl`, as no user manager runs under test. It notes its calls, and runs the unit's own command. */
export function standInForSystemd(sandbox) {
  const unit = '.config/systemd/user/needsyou.service';
  sandbox.write(
    '../bin/systemctl',
    `#!/bin/sh
echo "$*" >> ~/../systemctl.log
[ "$2 $3" = 'enable --now' ] || exit 0
eval "env $(sed -n 's/^Environment=//p' ~/${unit} | tr '\\n' ' ') $(sed -n 's/^ExecStart=//p' ~/${unit})" </dev/null >/dev/null 2>&1 &
`,
    0o700,
  );
  return { unit: sandbox.path(unit), calls: () => sandbox.read('../systemctl.log') };
}
