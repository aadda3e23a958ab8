#!/usr/bin/env bash
# prepare_guest.sh FOLDER: unpacks Debian's kernel, the modules of Soft-RoCE and busybox there.
# The packages are downloaded and not installed.
set -euo pipefail
guest=$(realpath -m "$1")
[ ! -f "$guest/vmlinuz" ] || exit 0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 777 "$scratch" # apt downloads as a user of its own
cd "$scratch"

package=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ {print $2}')
version=${package#linux-image-}
apt-get -qq download "$package" busybox-static
for archive in *.deb; do
    dpkg -x "$archive" unpacked
done
[ -d unpacked/lib ] || ln -s usr/lib unpacked/lib
busybox=$(find unpacked -type f -name busybox -path '*/bin/*')
modules=unpacked/lib/modules/$version
"$busybox" depmod -b unpacked "$version"

rm -rf "$guest/root"
mkdir -p "$guest"/root/{busybox,modules,usr,proc,sys,dev,tmp,etc}
cp "$busybox" "$guest/root/busybox/"
ln -s busybox "$guest/root/busybox/sh"
for folder in bin sbin lib lib64; do
    ln -s "usr/$folder" "$guest/root/$folder"
done

# Copies a module after those that it needs. One that is not listed is built in.
add_module() {
    local entry needed
    entry=$(grep -E "/${1//[_-]/[_-]}\.ko[.a-z]*:" "$modules/modules.dep") || return 0
    local file=${entry%%:*}
    [ ! -e "$guest/root/modules/${file##*/}" ] || return 0
    for needed in ${entry#*:}; do
        needed=${needed##*/}
        add_module "${needed%%.*}"
    done
    cp "$modules/$file" "$guest/root/modules/"
    echo "${file##*/}" >>"$guest/root/modules/order"
}

# rdma_rxe needs crc32_generic, though it does not say so.
for module in virtio_pci 9pnet_virtio 9p crc32_generic veth rdma_rxe sch_netem; do
    add_module "$module"
done
cp "unpacked/boot/vmlinuz-$version" "$guest/vmlinuz"
