"""The `git.exe` of the tests under Wine. It has the `git` outside Wine run, through `test_wine.GitHandler`."""

import json
import os
import socket
import sys

if __name__ == "__main__":
    variables = {name: value for name, value in os.environ.items() if name.startswith("GIT_")}
    request = [os.getcwd(), sys.argv[1:], variables, sys.stdin.buffer.read().hex()]
    with socket.create_connection(("127.0.0.1", int(os.environ["RELAY_PORT"]))) as connection:
        connection.sendall(json.dumps(request).encode() + b"\n")
        status, output, errors = json.loads(connection.makefile().readline())
    sys.stdout.buffer.write(bytes.fromhex(output))
    sys.stderr.buffer.write(bytes.fromhex(errors))
    sys.exit(status)
