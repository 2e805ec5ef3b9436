"""`postil mcp`: the agent's tools over the Model Context Protocol.

The official SDK is not used here, since importing it takes longer than some hosts wait for a server's tools. The tests
hold this server to the protocol with that SDK's client.
"""
