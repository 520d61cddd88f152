"""Run a command where loopback is the only network, if the system allows that."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys

SIOCSIFFLAGS = 0x8914
UP_AND_RUNNING = 0x41


def main(command):
    if command[0] == "--inside":
        fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH14x", b"lo", UP_AND_RUNNING))
        os.execvp(command[1], command[1:])
    unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    inside = [*unshare, sys.executable, __file__, "--inside"]
    if shutil.which("unshare") and subprocess.run([*inside, "true"], capture_output=True).returncode == 0:
        os.execvp("unshare", [*inside, *command])
    print(
        "NOTICE: no network namespace is available; only their settings keep the CLIs on loopback.",
        flush=True,
    )
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
