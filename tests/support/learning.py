"""Reading one session with an agent whose reply a test chooses."""

import json

from orchestrator.store.facts import fact_id
from tests.support.sessions import said


def hear(world, *turns, facts=(), again=(), wrong=(), session=None, **options):
    """Record the turns, read and consolidate them, and return the counts that were logged.

    `again` and `wrong` take items as an agent gives them, or pairs of a fact's text and a quote.
    """
    session = (session or world.session(**options)).add(*turns, said("Done."))
    reply = {"rollout_summary": "Work.", "facts": list(facts), "again": _items(again), "wrong": _items(wrong)}
    world.agent(extract=f"print({json.dumps(reply)!r})")
    world.json("run", session.path)
    return world.events("completed", "extract")[-1]


def _items(given):
    return [
        {"id": fact_id(each[0])[:6], "quote": each[1]} if isinstance(each, tuple) else each for each in given
    ]


def proposal(kind, text, *quotes, **more):
    return {"kind": kind, "text": text, "quotes": list(quotes or [text]), **more}


def learn(world, kind, text, **more):
    """The user says a fact in its own words."""
    return hear(world, text, facts=[proposal(kind, text, **more)])
