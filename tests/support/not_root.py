"""Run a command as a user who is not root: as `nobody`, if root calls this on Linux.

Python, Node.js or the checkout may lie in a folder that only root can enter, such as its home.
In a private mount namespace, each such folder is replaced by one that holds only those.
"""

import os
import pwd
import shutil
import stat
import sys
from pathlib import Path


def _mounts():
    needed = {
        Path(each).resolve() for each in (sys.base_prefix, sys.prefix, ".", shutil.which("node") or ".")
    }
    covers, binds = {}, []
    for path in sorted(needed):
        if closed := [each for each in path.parents if not each.stat().st_mode & stat.S_IXOTH]:
            covers[closed[-1]] = ["--tmpfs", closed[-1]]
            binds += [word for each in reversed(path.parents) for word in ("--dir", each)]
            binds += ["--ro-bind", path, path]
    return [word for words in covers.values() for word in words] + binds


def main(command):
    if os.geteuid() == 0 and sys.platform == "linux":
        user = pwd.getpwnam("nobody")
        namespace = ["bwrap", "--dev-bind", "/", "/", *map(str, _mounts()), "--cap-add", "ALL"]
        switch = ["setpriv", f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups"]
        plain = ["--inh-caps=-all", "env", "-u", "TMPDIR", "LOGNAME=nobody", "HOME=/nonexistent"]
        command = [*namespace, *switch, *plain, *command]
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
