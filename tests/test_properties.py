"""What holds for any input to the readers, the redactor and the entry parser.

The gate's property is in test_gate_mends.py, and the settings editor's in test_install.py.
"""

import json
import re
import string

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from orchestrator.errors import JobError
from orchestrator.hosts.reader import open_transcript
from orchestrator.memory.book import HANDBOOK, Book
from orchestrator.memory.pages import Entry, parse
from orchestrator.text.plain import clean
from orchestrator.text.redaction import REDACTED, redact
from orchestrator.transcripts.condense import condense
from tests.conftest import SOAK
from tests.support.sessions import FILE_WRITERS, ran, said
from tests.text.test_redaction import SECRETS

pytestmark = pytest.mark.slow


def examples(number):
    return settings(
        max_examples=number * (20 if SOAK else 1),
        deadline=None,
        derandomize=not SOAK,
        database=None,
        suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
    )


def read(path):
    return list(condense(open_transcript(path).turns()))


typed = st.text(max_size=30).map(lambda text: f"so {text}")
turns = typed | st.builds(said, st.text()) | st.builds(ran, st.text(), st.text(), st.integers(0, 2))
conversations = st.lists(turns, min_size=1, max_size=8)


@pytest.mark.parametrize("tool", FILE_WRITERS)
@examples(60)
@given(conversations, conversations)
def test_exactly_what_was_typed_is_the_users_and_appending_changes_no_earlier_key(world, tool, first, more):
    session = world.session(*first, tool=tool)
    keys = [turn.key for turn in read(session.path) if turn.role == "user"]

    found = [turn for turn in read(session.add(*more).path) if turn.role == "user"]

    expected = [redact(clean(turn).strip()) for turn in first + more if isinstance(turn, str)]
    assert [turn.text for turn in found] == expected
    assert [turn.key for turn in found[: len(keys)]] == keys
    assert len({turn.key for turn in found}) == len(found)


@pytest.mark.parametrize("tool", FILE_WRITERS)
@examples(100)
@example(2, 8, b'id":"')  # What is left of a Claude record looks like the header of an old Codex file.
@example(3, 24, b"")  # So does what is left of Copilot's header.
@example(0, 0, b"[")  # It looks like a torn list of plain messages.
@given(st.integers(0, 10_000), st.integers(0, 40), st.binary(max_size=8))
def test_damage_anywhere_loses_no_other_line_or_is_a_clear_error(world, tool, position, length, junk):
    session = world.session("first", ran("make", "boom", 2), said("Fixed."), "second", tool=tool)
    data = session.path.read_bytes()
    position %= len(data)
    session.path.write_bytes(data[:position] + junk + data[position + length :] + b"\n")
    session.add("the last")
    try:
        found = read(session.path)
    except JobError as error:
        assert (error.reason, position <= data.index(b"\n")) == ("unknown_format", True)
        return
    assert found[-1].text == "the last"
    json.dumps([turn.text for turn in found], ensure_ascii=False).encode()


@examples(300)
@given(
    st.lists(st.tuples(st.sampled_from(SECRETS), st.text(st.characters(exclude_characters="zZ"))), max_size=3)
)
def test_no_text_around_a_secret_lets_it_through(parts):
    redacted = redact("".join(f"{secret}\n\n# {text}\n" for secret, text in parts))
    assert "zq7" not in redacted.lower()


fragments = st.sampled_from(
    ["token", "password", "=", ": ", "'", '"', "://", "@", " ", "\n", "Bearer ", "sk-"]
)
secretive = st.lists(fragments | st.text(string.ascii_lowercase + string.digits, max_size=24)).map("".join)


@examples(300)
@given(secretive)
def test_redacting_only_takes_out_and_a_second_time_changes_nothing(text):
    redacted = redact(text)
    assert re.fullmatch(".+".join(map(re.escape, redacted.split(REDACTED))), text, re.S)
    assert redact(redacted) == redacted


starts = ["", "\n", "- ", "* ", "  - ", "1. ", "## ", "```\n", "---\n", "> ", "\t"]
inline = [
    " ",
    "\r",
    ":",
    "`",
    "<!--",
    "-->",
    "[a](topics/a.md)",
    "[f:0123456789ab]",
    "[f:deadbeef, f:0123abcd]",
]
marks = st.sampled_from([f"\n{start}" for start in starts] + inline)


@examples(500)
@given(st.lists(marks | st.none(), max_size=25))
def test_parsing_keeps_every_word_once_and_in_order_and_its_result_is_stable(parts):
    text = "".join(f" wörd{place} " if part is None else part for place, part in enumerate(parts))
    book = Book({HANDBOOK: text})
    book.rewrite(lambda _, entry: entry.citing(entry.ids or ["0123456789ab"]))  # As an edit is taken in.
    rendered = str(book.page(HANDBOOK))
    assert re.findall(r"wörd\d+", rendered) == re.findall(r"wörd\d+", text)
    assert str(parse(rendered)) == rendered


@examples(300)
@given(st.lists(st.text(min_size=1).map(lambda text: " ".join(clean(f"{text} end").split())), max_size=5))
def test_any_fact_comes_back_from_its_line_as_it_was(texts):
    entries = [Entry(text, (f"{place:012x}",)) for place, text in enumerate(texts)]
    assert list(parse("## Notes\n" + "".join(f"{entry}\n" for entry in entries)).entries()) == entries
