"""What a tool call is for, as far as its text tells."""

import re

from orchestrator.transcripts.model import Turn

_LEADING_CHARACTERS = 1000
# Words in the names of tools that read, search, wait or keep the agent's own lists.
_LOOKING_TOOL = re.compile(
    r"read|view|grep|glob|search|find|list|(?:^|_)get_|^ls|todo|^task\w|^(?:update|enter)_?(?:plan|topic)"
    r"|wait|stdin|output|close|question|ask_user",
    re.I,
)
_LOOKING_COMMAND = re.compile(
    r"\s*(?:$|#|(?:cd|pwd|ls|tree|cat|nl|head|tail|wc|sort|uniq|cut|tr|awk|jq|[ef]?grep|rg|fd|find|stat|file|diff"
    r"|which|echo|printf|true|sleep|date|sed(?! -i)"
    r"|git (?:-C \S+ |--no-pager )?(?:status|diff|log|show|blame|grep|ls-\w+|rev-\w+|merge-base|cat-file"
    r"|branch(?= --show-current| -[arv]+\b|\s*$)|remote -v)|gh \w+ (?:view|list|diff|checks))(?:\s|$))"
)
_QUOTED = re.compile(r"""'[^']*(?:'|$)|"(?:[^"\\]|\\.)*(?:"|$)|\\.""", re.S)
_HARMLESS_REDIRECTION = re.compile(r"[\d&]?>(?:&\d| ?/dev/null)")
_CHANGES_FILES = re.compile(r">| -(?:delete|exec)\b")
_LEADING_CD = re.compile(r"\s*cd \S+\s*(?:&&|;|\n)\s*")
_PATCHED_FILE = re.compile(r"^\*\*\* \w+ File: (.+)", re.M)


def tool_of(call: Turn) -> str:
    return "" if call.action == "shell" else call.text[:_LEADING_CHARACTERS].partition(":")[0]


def only_looks(call: Turn) -> bool:
    """Whether a call reads, searches or keeps books. An unknown one is taken to do something."""
    if call.action != "shell":
        return call.action != "edit" and bool(_LOOKING_TOOL.search(tool_of(call)))
    bare = _HARMLESS_REDIRECTION.sub("", _QUOTED.sub("_", call.text[:_LEADING_CHARACTERS]))
    return not _CHANGES_FILES.search(bare) and all(map(_LOOKING_COMMAND.match, re.split(r"[|&;\n]", bare)))


def start_of_work(call: Turn) -> int:
    """Where a command's text goes on after a leading `cd`."""
    found = _LEADING_CD.match(call.text, 0, _LEADING_CHARACTERS)
    return found.end() if found else 0


def edited_file(call: Turn) -> str:
    """The first file that an edit names. A name with a space may come out short."""
    text = call.text[:_LEADING_CHARACTERS]
    patched = _PATCHED_FILE.search(text)
    return patched[1] if patched else "".join(text.split(maxsplit=2)[1:2])


def words_of(call: Turn) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d]+", call.text[start_of_work(call) : _LEADING_CHARACTERS]))
