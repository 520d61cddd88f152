"""What `status` says of unfinished jobs."""


def test_sessions_that_one_cause_holds_up_are_one_paragraph(world):
    world.agent(extract="sys.exit('It broke.')")
    for number in range(3):
        world.session(f"Rule number {number} is this.")
    world.afterword("run")
    shown = world.afterword("status").out
    assert (len(world.json("status")["jobs"]), shown.count("It broke.")) == (3, 1)
    assert "\nextract 3 sessions: error" in shown


def test_in_a_pause_nothing_promises_that_drain_does_the_work(world):
    world.json("remember", "Use uv.")
    assert "drain" in world.afterword("status").out
    world.afterword("pause")
    assert "drain" not in world.afterword("status").out
    assert "waits for `afterword resume`" in world.afterword("drain").err
