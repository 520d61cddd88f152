"""A host's record, its dialect and its YAML agree, and the tests know how to play it."""

import re

import pytest
import typer

from orchestrator.cli.main import app
from orchestrator.hook.dialects import DIALECTS
from orchestrator.hosts import registry
from orchestrator.hosts.registry import HOSTS, WITH_DRIVER, WITH_HOOKS, WITH_NOTES
from tests.support.hosts import AGENTS
from tests.support.real_clis import REAL_CLIS
from tests.support.stores import STORES
from tests.support.world import REPOSITORY


def test_every_folder_with_a_record_is_in_the_registry():
    assert {file.parent.name for file in REPOSITORY.glob("orchestrator/hosts/*/host.py")} == HOSTS.keys()


@pytest.mark.parametrize("host", HOSTS)
def test_a_host_has_one_name(host):
    record = HOSTS[host]
    assert record.name == host
    assert record.format is None or host == record.format.HOST


def test_the_hosts_with_a_dialect_are_those_whose_yaml_has_hooks():
    assert DIALECTS.keys() == {host for host, agent in AGENTS.items() if agent.hooks}


@pytest.mark.parametrize("host", WITH_HOOKS)
def test_its_installed_events_cover_a_session_once_and_its_calls(host):
    kinds = [DIALECTS[host].events[event] for event in AGENTS[host].hooks.events]
    assert [kinds.count(kind) for kind in ("start", "prompt", "turn", "end", "before_call")] == [1] * 5
    assert "after_call" in kinds


@pytest.mark.parametrize("host", WITH_HOOKS)
def test_the_variable_that_moves_its_home_tells_its_accounts_apart(host):
    assert AGENTS[host].transcripts.home_env in (None, *DIALECTS[host].provider_names)


@pytest.mark.parametrize("host", WITH_DRIVER)
def test_a_host_with_a_driver_has_a_recipe_and_a_pinned_cli(host):
    assert AGENTS[host].extract
    assert host in REAL_CLIS


@pytest.mark.parametrize(
    ("command", "option", "hosts"), [("run", "--agent", WITH_DRIVER), ("import", "--from", WITH_NOTES)]
)
def test_the_help_names_every_host_that_an_option_takes(command, option, hosts):
    """The help cannot be built from the registry, which is too slow to load for every command."""
    [parameter] = [
        each for each in typer.main.get_command(app).commands[command].params if option in each.opts
    ]
    assert set(hosts) <= set(re.findall(r"\w+", parameter.help))


def test_the_tests_can_write_the_memory_of_every_host_that_has_one():
    assert STORES.keys() == set(WITH_NOTES)


def test_a_host_that_only_yaml_describes_gets_nothing_of_another():
    assert registry.host("newcomer") == registry.Host("newcomer")
