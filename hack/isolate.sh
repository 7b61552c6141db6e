#!/usr/bin/env bash
# Runs a command where it can start a kubelet without touching the machine: in
# network, mount, process and cgroup namespaces of its own. All ends with it.
set -euo pipefail

if [[ $1 != --inside ]]; then
  [[ $(uname) == Linux && $(id -u) == 0 ]] || { echo "Real pods need Linux and root." >&2; exit 1; }
  for program in containerd runc iptables ip busybox /usr/lib/cni/bridge; do
    command -v $program >/dev/null || {
      echo "$program is missing. On Debian: apt-get install containerd runc containernetworking-plugins iptables iproute2 busybox-static" >&2
      exit 1
    }
  done
  status=0
  unshare --net --mount --pid --cgroup --uts --ipc --fork --kill-child --mount-proc --propagation slave "$0" --inside "$@" || status=$?
  # Cgroups outlive namespaces.
  for own in $(cut -d: -f3 /proc/self/cgroup | sort -u); do
    find /sys/fs/cgroup/*"$own"/tdset-test -depth -type d -delete 2>/dev/null || true
  done
  exit $status
fi
[[ $$ == 1 ]] || { echo "--inside is for this script's own use." >&2; exit 1; }
shift

# Cut off from the machine's mounts above; the kubelet wants its own shared.
mount --make-rshared /
hostname node
for folder in /run /var/log /var/lib; do
  mount -t tmpfs tmpfs $folder
done

controllers=$(awk -F: '$2 != "" { print $2 }' /proc/self/cgroup)
mount -t sysfs sysfs /sys
if [[ -z $controllers ]]; then
  echo "This script knows cgroup v1 only, and this machine has v2 alone." >&2
  exit 1
fi
mount -t tmpfs tmpfs /sys/fs/cgroup
for controller in $controllers; do
  mkdir "/sys/fs/cgroup/${controller#name=}"
  mount -t cgroup -o "${controller/#name=/none,name=}" cgroup "/sys/fs/cgroup/${controller#name=}"
done

# The kubelet would set these for the whole machine. It is shown files that have its values already.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  file=$(mktemp -p /run)
  echo "${setting#*=}" >"$file"
  mount --bind "$file" "/proc/sys/${setting%=*}"
done

ip link set lo up
ip link add pods type bridge
ip address add 10.244.0.1/24 dev pods
ip link set pods up
ip route add 10.96.0.0/16 dev pods
# For pods that call each other through a Service. Each network namespace has its own setting.
echo 1 >/proc/sys/net/ipv4/ip_forward

# Not exec: process 1 has to collect orphans, which the shell does.
"$@"
exit
