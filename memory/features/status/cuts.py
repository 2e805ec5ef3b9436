"""Finding what the user has written for every prompt, and the prompt has no room for. Only the model sees that cut."""

from postil.memory.features.recall.blocks.session_blocks import find_cut_pages
from postil.memory.features.recall.blocks.system_blocks import count_rules_left_out, is_facts_page_cut
from postil.memory.request import Request
from postil.protocol.text import format_count, one_line

_MAX_NAMES_CHARS = 300


def describe_cuts(request: Request) -> list[str]:
    """Return a sentence for the project's pages, the global MEMORY.md and the rules, if agents do not see all of it."""
    settings = request.settings.prompt
    cuts = []
    if paths := find_cut_pages(request):
        cuts.append(
            f"Cut or left out of agents' prompts: {one_line(', '.join(paths), _MAX_NAMES_CHARS)}. The top-level pages "
            f"share {settings.pages_bytes:,} bytes (prompt.pages_bytes). Move some text to a page in a folder."
        )
    if is_facts_page_cut(request):
        cuts.append(
            f"The global MEMORY.md is cut in agents' prompts. It gets {settings.facts_bytes:,} bytes "
            f"(prompt.facts_bytes) in {settings.facts_lines:,} short lines (prompt.facts_lines). Shorten it."
        )
    if count := count_rules_left_out(request):
        cuts.append(f"Agents' prompts have no room for {format_count(count, 'rule')}. Shorten or remove some.")
    return cuts
