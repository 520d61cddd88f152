"""What a hook's environment says about its session."""

import os

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.dialects import DIALECTS
from orchestrator.hook.json_files import key, read

_PROVIDER_PREFIXES = tuple(prefix for dialect in DIALECTS.values() for prefix in dialect.provider_prefixes)
_PROVIDER_NAMES = {name for dialect in DIALECTS.values() for name in dialect.provider_names}
PRIVATE_VARIABLE = "AFTERWORD_PRIVATE"


def provider_environment(data_dir: DataDir) -> str:
    """A name for the provider settings that this process has inherited, of whichever host.

    A project can set its own endpoint or key, and its hooks inherit them. Each set has its own
    spool and worker, which serves only the projects in which that set was seen.
    """
    # Those of the user's own hosts count in every hook, since any host's worker may launch them.
    added = read(data_dir.account_variables).get("names", ())
    prefixes = (*_PROVIDER_PREFIXES, *(name[:-1] for name in added if name.endswith("*")))
    names = _PROVIDER_NAMES.union(added)
    chosen = [name for name in os.environ if name.startswith(prefixes) or name in names]
    # A host that serves many vendors reads the key of each.
    chosen += [name for name in os.environ if name.endswith("_API_KEY") and name not in chosen]
    chosen += [name for name in os.environ if name.upper() in ("HTTP_PROXY", "HTTPS_PROXY")]
    return key(repr(sorted((name, os.environ[name]) for name in chosen)))


def is_private() -> bool:
    """Whether the user has asked that this session be never read. `true` or `yes` must not fail them."""
    return os.environ.get(PRIVATE_VARIABLE, "").lower() not in ("", "0", "false", "no", "off")
