"""The stories, with Postil installed by `postil setup`."""

import pytest

from agents import stories
from agents.clients import CLIENTS


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"])
def test_memory(open_agent, host):
    stories.memory(open_agent(host))


@pytest.mark.parametrize(("host", "story"), [(host, story) for host, gaps in stories.GAPS.items() for story in gaps])
def test_gap(open_agent, host, story):
    story(open_agent(host))


@pytest.mark.parametrize("host", CLIENTS)
@pytest.mark.parametrize("story", [stories.learning, stories.continuing])
def test_what_is_learned_unasked(open_agent, host, story):
    story(open_agent(host))
