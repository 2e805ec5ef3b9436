"""`postil mcp` under the harness's own MCP client, with no plugin."""

import json

from harness.dsh import eventually
from harness.model import call
from postil.protocol import schemas
from support.scene import TARIFF
from support.sidecar import POSTIL


def test_a_model_searches_remembers_and_reads_an_error(harness):
    (harness.project / "prices.py").write_text(TARIFF)
    config = {
        "serverName": "postil",
        "transport": "stdio",
        "command": POSTIL[0],
        "args": [*POSTIL[1:], "mcp"],
        "failOnStartupError": True,
    }
    patch = harness.home / "mcp.yml"
    patch.write_text(json.dumps([{"insert": [{"id": "mcp", "name": "@deepseek-ai/dsh-mcp-client", "config": config}]}]))
    sent = harness.model.script(
        "Look at the tariff",
        saved=call("mcp__postil__remember", title="Heavy parcels", body="Over 20 kg.", files=["prices.py:2"]),
        found=call("mcp__postil__query_memory", query="compute_tariff", status="active", limit="5"),
        refused=call("mcp__postil__read_memory", ref="nothing"),
    )
    harness.run("dsh", "--profile", "headless", "--patch", str(patch), "Look at the tariff")

    assert {f"mcp__postil__{tool.name}" for tool in schemas.tools("core")} <= sent["first"].tools
    assert "prices.py:1" in sent["found"].result
    assert "Heavy parcels" in sent["found"].result
    assert sent["refused"].result.startswith("Error: [NOT_FOUND]")
    assert eventually(lambda: not harness.processes())
