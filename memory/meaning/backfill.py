from postil.memory.call import Call
from postil.protocol.methods.layers import Embed, Embedded


def embed(call: Call, params: Embed) -> Embedded:
    raise NotImplementedError
