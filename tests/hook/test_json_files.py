"""The hook's JSON agrees with the standard library's."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.hook.json_files import _Decoding, as_text, parse

_TEXT = st.text(st.characters(exclude_categories=()))
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | _TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(_TEXT, inner),
    max_leaves=10,
)


@settings(deadline=None)
@given(_VALUES)
def test_it_writes_and_reads_what_json_does(value):
    text = json.dumps({"value": value}, indent=1)
    assert as_text({"value": value}) == json.dumps({"value": value})
    assert parse(b"\xef\xbb\xbf\r\n" + text.encode()) == json.loads(text)


@pytest.mark.parametrize("data", [b"", b"[]", b'{"a": ', b'{"a" 1}', b'{"a": "\\x"}', b"\xff"])
def test_what_is_no_object_is_empty_also_where_json_was_never_imported(data):
    code = f"from orchestrator.hook.json_files import parse; print(parse({data!r}))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stdout == b"{}\n"


def test_a_hook_that_only_a_later_python_asks_for_is_not_set():
    assert _Decoding().array_hook is None
