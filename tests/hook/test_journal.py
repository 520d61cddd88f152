"""Marks that parallel hooks claim."""

from concurrent.futures import ThreadPoolExecutor

from orchestrator.hook.journal import Journal


def test_each_mark_goes_to_one_of_many_callers(tmp_path):
    marks = [str(number) for number in range(200)]

    def claim_all(_):
        journal = Journal(str(tmp_path / "new/marks"))
        return [won for mark in marks for won in journal.claim([mark])]

    with ThreadPoolExecutor(8) as pool:
        won = [mark for each in pool.map(claim_all, range(8)) for mark in each]
    assert sorted(won) == sorted(marks)
