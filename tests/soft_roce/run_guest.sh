#!/usr/bin/env bash
# run_guest.sh BUILD_FOLDER SCRIPT counted|real: runs a script of this folder in a QEMU guest that
# has Soft-RoCE and no other network. The guest reads this machine's /usr and the build folder.
#
# With "counted", its one processor takes 1 ns for each instruction, so timings repeat exactly
# however busy this machine is. With "real", it has two processors and this machine's clock.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")

if [ ! -f "${FLITWISE_GUEST:-}/vmlinuz" ]; then
    echo "Skipped: it needs QEMU and a kernel for the guest; \`.ci/run probes\` fetches them and runs it"
    exit 77
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root
cp -a "$FLITWISE_GUEST/root" "$root"
cp -a /etc/{alternatives,ld.so.cache,libibverbs.d} "$root/etc/"
cp -r "$here" "$root/tests"
cp "$here/init.sh" "$root/init"
echo 'root:x:0:0::/tmp:/bin/sh' >"$root/etc/passwd"
printf '%s\n' "$build" >"$root/etc/build"
chmod 755 "$root" "$root/init"
(cd "$root" && find . | busybox/busybox cpio -o -H newc -R 0:0 >../initrd 2>/dev/null)

processors=(-smp 2)
[ "$3" = real ] || processors=(-smp 1 -icount 'shift=0,sleep=off')
timeout --foreground 900 qemu-system-x86_64 -accel tcg -cpu qemu64,+rdrand "${processors[@]}" \
    -m 1024 -nodefaults -nic none -display none -serial stdio -no-reboot \
    -kernel "$FLITWISE_GUEST/vmlinuz" -initrd "$scratch/initrd" \
    -append "console=ttyS0 quiet panic=-1 mitigations=off script=$2" \
    -virtfs local,path=/usr,mount_tag=usr,security_model=none,readonly=on \
    -virtfs "local,path=${build//,/,,},mount_tag=build,security_model=none,readonly=on" \
    </dev/null | sed -u 's/\r$//' | tee "$scratch/log"
grep -qx 'The script exited with 0' "$scratch/log"
