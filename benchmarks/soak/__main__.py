"""Run agents, editors and commands on one project at once, kill them at random, and check what must hold.

    python benchmarks/soak [--rounds N] [--seed N]

The seed fixes what each client does and who is killed in which round; the system decides how they interleave. One agent
and one editor are never killed, so that a leak has time to show. It prints its figures as JSON, and exits with 1 if a
check has failed.
"""

import argparse
import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1]))
sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from soak.clients import Agent, Client, Editor
from soak.commands import Commands
from soak.gauges import Gauges
from soak.ledger import SHARED_PAGE
from soak.world import World


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--grace", type=float, default=30, help="seconds that a process may outlive its parent")
    options = parser.parse_args()
    if options.rounds < 6:
        parser.error("growth cannot be judged in fewer than 6 rounds")
    with tempfile.TemporaryDirectory() as scratch:
        report = soak(World(Path(scratch).resolve(), options.seed, options.grace), options.rounds)
    print(json.dumps(report, indent=2))
    return any(report["failures"].values())


def soak(world, rounds):
    started = time.monotonic()
    agent, editor = Agent(world, "steady-agent"), Editor(world, "steady-editor")
    mortals = [Agent(world, "mortal-agent"), Editor(world, "mortal-editor"), Commands(world)]
    sidecars = [agent, editor, *mortals[:2]]
    gauges = Gauges(world.home, [agent, editor])
    try:
        prepare(world, agent.sidecar)
        with ThreadPoolExecutor(8) as threads:
            for number, victim in zip(range(rounds), in_random_turn(mortals, world.chance("victims")), strict=False):
                work = [threads.submit(who.play, number, who is victim) for who in (agent, editor, *mortals)]
                work += [threads.submit(world.check_out), threads.submit(world.kill_a_parser, sidecars)]
                for piece in work:
                    piece.result()
                world.ledger.audit(agent.sidecar)
                world.find_orphans()
                gauges.sample()
    finally:
        for client in sidecars:
            client.kill()
    inspect_what_is_left(world, mortals[2])
    failures = {"lost": world.ledger.losses, "errors": world.errors(), "orphans": world.orphans, **gauges.growth()}
    return {
        "rounds": rounds,
        "seconds": round(time.monotonic() - started),
        "counts": dict(sorted(world.counts.items())),
        "acknowledged": dict(world.ledger.acknowledged),
        "gauges": gauges.thirds(),
        "failures": {check: list(dict.fromkeys(found))[:20] for check, found in failures.items()},
    }


def prepare(world, sidecar):
    sidecar.request("index_path", path=".", watch=True)
    sidecar.request("edit_memory_page", command="create", path=SHARED_PAGE, file_text="Everyone writes here.\n")
    world.ledger.shared_note = sidecar.request("remember", title="Everyone edits this", body="At first.")["id"]


def in_random_turn(items, chance: Random):
    """So that even a short run has each of them."""
    while True:
        yield from chance.sample(items, len(items))


def inspect_what_is_left(world, commands):
    """Every sidecar has been killed, so a new one can only know what is on the disk."""
    newcomer = Client(world, "newcomer")
    world.ledger.audit(newcomer.sidecar)
    newcomer.sidecar.request("index_path", path=".")
    for name, citation in world.definitions():
        if (cited := newcomer.sidecar.cited(name)) != [citation]:
            world.complain(f"{name} is at {citation}, but was cited at {cited}")
    world.track(newcomer.sidecar.process.pid)
    newcomer.sidecar.close()
    if "damaged" in (findings := commands.run("doctor")):
        world.complain(findings)
    while world.find_orphans():
        time.sleep(0.1)


if __name__ == "__main__":
    sys.exit(main())
