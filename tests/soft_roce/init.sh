#!/busybox/sh
# The guest's first process. The kernel passes it `script` from its command line.
/busybox/busybox --install -s /busybox
export PATH=/busybox
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mkdir -m 1777 /dev/shm
chmod 1777 /tmp
for module in $(cat /modules/order); do
    insmod "/modules/$module"
done

# At its own path, where its programs look for their libraries.
build=$(cat /etc/build)
options=ro,trans=virtio,version=9p2000.L,cache=loose,msize=262144
mkdir -p "$build"
mount -t 9p -o $options usr /usr
mount -t 9p -o $options build "$build"

hostname guest
ulimit -l unlimited
ip link set lo up
cd /tmp || exit
BUILD=$build HOME=/tmp PATH=$build/bin:/usr/sbin:/usr/bin:/busybox /usr/bin/bash "/tests/$script"
echo "The script exited with $?"
poweroff -f
