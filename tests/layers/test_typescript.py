"""Inferred types, from the real compiler."""

import json
import logging
import os
import signal
from types import SimpleNamespace

import psutil
import pytest

from postil.extractors.typescript import compiler
from postil.memory import backoff
from postil.memory.typescript import inferrer
from support.scene import eventually

FILES = {
    ".gitignore": "node_modules\n",
    "tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
    "tsconfig.app.json": """{ // Comments are allowed.
        "compilerOptions": {"strict": true, "target": "es2022", "module": "esnext", "moduleResolution": "bundler",
                            "paths": {"@/*": ["./src/*"]}}, "include": ["src"]}""",
    "src/rate.ts": "export const rate = () => 1\n",
    "src/store.ts": """import { rate } from './rate'
export interface User { id: string }
export type Handler<T> = (request: { body: T }) => unknown
export function createStore<S>(state: S) { return { state } }
export function price() { return rate() }
""",
    "src/app.ts": """import { createStore, price, type Handler, type User } from '@/store'
/* \u2028 */
export async function loadUser(id: string) { return { id } as User }
export const add = (a: number, b = 2) => a + b
export const handle: Handler<User> = async request => request.body
export const counter = createStore({ count: 0 })
export function stated(): object { return [1] }
export function opaque(value: any) { return value }
export const odd: (a: { n: 1 }, b: string) => void = ({
  n, // Why.
}, b = '(') => {}
export class Cart { total() { return price() } }
""",
    "scripts/loose.js": "exports.twice = function (n) { return [`${n}`] }\n",
}
WITH_TYPES = {
    "loadUser": "export async function loadUser(id: string): Promise<User>",
    "add": "export const add = (a: number, b = 2): number =>",
    "handle": "export const handle: Handler<User> = async (request: { body: User; }): Promise<User> =>",
    "counter": "export const counter: { state: { count: number; }; } = createStore({ count: 0 })",
    "stated": "export function stated(): object",
    "opaque": "export function opaque(value: any)",
    "odd": "export const odd: (a: { n: 1 }, b: string) => void = ({ n, }: { n: 1; }, b = '('): void =>",
    "total": "total(): number",
    "twice": "exports.twice = function (n): string[]",
}
# Stands in front of the real compiler: it logs what is asked for, and waits while a file named `hold` exists.
SPY = """const fs = require('fs'), ts = require(%s)
module.exports = { ...ts, preProcessFile(text, ...rest) {
  fs.appendFileSync(__dirname + '/log', text.split('\\n')[0] + '\\n')
  while (fs.existsSync(__dirname + '/hold')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)
  if (text.includes('poison')) throw new Error('Debug Failure')
  return ts.preProcessFile(text, ...rest)
} }"""


def switch_on(scene, toolchain, **more):
    values = {"enabled": True, "node": str(toolchain / "bin" / "node"), **more}
    scene.configure("[typescript]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items()))


def install(scene, package):
    (scene.root / "node_modules").mkdir(parents=True)
    (scene.root / "node_modules" / "typescript").symlink_to(package, target_is_directory=True)


def spy(scene, toolchain, *, hold=False):
    real = json.dumps(str(toolchain / "node_modules" / "typescript"))
    folder = scene.root / "node_modules" / "typescript"
    scene.put({"package.json": '{"version": "5.0.0"}', "index.js": SPY % real, "log": ""}, folder)
    scene.put({"hold": ""} if hold else {}, folder)
    return folder


def signature(client, name):
    return client.hits(name, type="symbol")[0]["signature"]


def layer(client):
    return client.request("memory_status")["layers"][1]


def settled(client):
    eventually(lambda: layer(client)["state"] == "working", False)
    return layer(client)


@pytest.mark.parametrize("package", ["typescript", "typescript-6"])
def test_signatures_gain_their_inferred_types(scene, toolchain, package):
    install(scene, toolchain / "node_modules" / package)
    switch_on(scene, toolchain)
    client = scene.local(FILES, long_lived=True)
    state = settled(client)
    assert (state["state"], state["done"], state["left"]) == ("ready", 4, 0)
    assert state["using"].startswith("TypeScript 6." if package.endswith("6") else "TypeScript 5.")
    assert {name: signature(client, name) for name in WITH_TYPES} == WITH_TYPES


def test_a_change_in_an_import_of_an_import_never_shows_the_old_type(scene, toolchain):
    switch_on(scene, toolchain, path=str(toolchain / "node_modules" / "typescript"))
    client = scene.local(FILES, long_lived=True)
    eventually(lambda: signature(client, "total"), "total(): number")
    scene.put({"src/rate.ts": "export const rate = () => 'x'\n"})
    assert signature(client, "total") in ("total()", "total(): string")
    eventually(lambda: signature(client, "total"), "total(): string")


def test_a_change_beyond_the_nearest_200_inputs_is_found_in_the_background(scene, toolchain):
    switch_on(scene, toolchain, path=str(toolchain / "node_modules" / "typescript"))
    files = {f"m{n}.ts": f"export * from './m{n + 1}'\n" for n in range(210)} | {"m210.ts": "export let v = 1\n"}
    client = scene.local({"a.ts": "import { v } from './m0'\nexport const take = () => v\n", **files}, long_lived=True)
    eventually(lambda: signature(client, "take"), "export const take = (): number =>")
    scene.put({"m210.ts": "export let v = 'x'\n"})
    eventually(lambda: signature(client, "take"), "export const take = (): string =>")


def test_an_import_that_appears_or_goes_changes_the_type(scene, toolchain):
    switch_on(scene, toolchain, path=str(toolchain / "node_modules" / "typescript"))
    files = {"a.ts": "import { v } from './b'\nexport const all = () => [v]\n", "b.d.ts": "export { v } from './c/d'\n"}
    client = scene.local(files, long_lived=True)
    eventually(lambda: signature(client, "all"), "export const all = (): any[] =>")
    for content, shown in [("export const v = 1\n", "number"), (None, "any")]:
        scene.put({"c/d.ts": content})
        eventually(lambda: signature(client, "all"), f"export const all = (): {shown}[] =>")


@pytest.mark.parametrize("above", [{}, {"tsconfig.json": '{"compilerOptions": {"strict": true}}'}])
def test_a_new_and_nearer_tsconfig_changes_the_type(scene, toolchain, above):
    switch_on(scene, toolchain, path=str(toolchain / "node_modules" / "typescript"))
    client = scene.local({"app/src/a.ts": "export const pick = (n?: number) => n\n", **above}, long_lived=True)
    plain = "export const pick = (n?: number)"
    eventually(lambda: signature(client, "pick"), f"{plain}: number | undefined =>")
    scene.put({"app/tsconfig.json": '{"compilerOptions": {"strict": false}}'})
    assert "undefined" not in signature(client, "pick")
    eventually(lambda: signature(client, "pick"), f"{plain}: number =>")


def test_a_monorepo_with_a_linked_package_and_one_on_an_old_compiler(scene, toolchain):
    install(scene, toolchain / "node_modules" / "typescript")
    (scene.root / "node_modules" / "lib").symlink_to(scene.root / "lib", target_is_directory=True)
    switch_on(scene, toolchain)
    files = {
        ".gitignore": "node_modules\n",
        "app/package.json": '{"type": "module"}',
        "app/tsconfig.json": '{"compilerOptions": {"module": "nodenext"}}',
        "app/a.ts": "import { v } from 'lib'\nexport const take = () => v\n",
        "lib/package.json": '{"exports": {"import": "./esm.ts", "require": "./cjs.ts"}}',
        "lib/esm.ts": "export let v = 1\n",
        "lib/cjs.ts": "export let v = true\n",
        "old/node_modules/typescript/package.json": '{"version": "4.9.5"}',
        "old/a.ts": "export const dated = () => 1\n",
    }
    client = scene.local(files, long_lived=True)
    eventually(lambda: signature(client, "take"), "export const take = (): number =>")
    scene.put({"lib/esm.ts": "export let v = 'x'\n"})
    eventually(lambda: signature(client, "take"), "export const take = (): string =>")


def test_symbols_that_share_a_line_and_a_name_do_not_swap_types(scene, toolchain):
    switch_on(scene, toolchain, path=str(toolchain / "node_modules" / "typescript"))
    client = scene.local(
        {"a.ts": "class A { make() { return 1 } } class B { make() { return 'x' } }\n"}, long_lived=True
    )
    assert settled(client)["done"] == 1
    assert {hit["signature"] for hit in client.hits("make", type="symbol") if hit["name"] == "make"} == {"make()"}


def test_switching_it_off_ends_the_work(scene, toolchain):
    folder = spy(scene, toolchain, hold=True)
    switch_on(scene, toolchain)
    client = scene.local(FILES, long_lived=True)
    eventually(lambda: bool((folder / "log").read_text()), True)
    scene.configure("")
    (folder / "hold").unlink()
    with client.memory.projects.using(str(scene.root)) as project:
        eventually(lambda: project.type_inferrer.busy, False)
        assert not project.type_inferrer.cache.files


def test_the_cache_serves_later_processes_and_doctor_tries_the_compiler(scene, toolchain):
    install(scene, toolchain / "node_modules" / "typescript")
    switch_on(scene, toolchain)
    settled(scene.local(FILES, long_lived=True))
    assert "ok      typescript Ready with TypeScript 5." in scene.run("doctor").stdout
    switch_on(scene, toolchain, node="no-such-node")
    assert WITH_TYPES["add"] in scene.run("query", "add").stdout
    assert "no-such-node cannot be run" in scene.run("doctor").stdout
    scene.configure("")
    assert WITH_TYPES["add"] not in scene.run("query", "add").stdout


def test_no_file_of_the_repository_can_turn_it_on(scene, toolchain):
    folder = spy(scene, toolchain)
    settings = dict.fromkeys([".postil/config.toml", "config.toml", "postil.toml"], "[typescript]\nenabled = true\n")
    client = scene.local(FILES | settings, long_lived=True)
    assert signature(client, "total") == "total()"
    assert settled(client)["state"] == "off"
    assert (folder / "log").read_text() == ""


def test_observed_files_go_first_then_watched_ones_and_a_stuck_compiler_holds_nothing_up(scene, toolchain):
    folder = spy(scene, toolchain, hold=True)
    switch_on(scene, toolchain)
    files = {f"f{n:02}.ts": f"// {n}\nexport const f{n} = () => {n}\n" for n in range(70)}
    client = scene.local({".gitignore": "node_modules\n", **files}, long_lived=True)
    eventually((folder / "log").read_text, "// 0\n")
    # A change from before the watch was set is found by a reconcile, which gives it no priority.
    scene.put({"f50.ts": "// early\nexport const early = () => 1\n"})
    eventually(lambda: client.request("memory_status", limit=1)["files"][0]["path"], "f50.ts")
    scene.put({"f60.ts": "// watched\nexport const changed = () => 1\nexport const more = 2\n"})
    eventually(lambda: client.request("memory_status", limit=1)["files"][0]["path"], "f60.ts")
    client.notify("fs/observed", path="f69.ts")
    assert signature(client, "f0") == "export const f0 = () =>"
    assert layer(client)["state"] == "working"
    (folder / "hold").unlink()
    assert settled(client)["left"] == 0
    order = (folder / "log").read_text().splitlines()
    assert order.index("// 69") < order.index("// watched") < order.index("// 40")


def test_a_file_that_brings_the_compiler_down_costs_only_its_own_types(scene, toolchain):
    spy(scene, toolchain)
    switch_on(scene, toolchain)
    files = {".gitignore": "node_modules\n", "a.ts": "// poison\n", "b.ts": "export const good = () => 1\n"}
    client = scene.local(files, long_lived=True)
    eventually(lambda: signature(client, "good"), "export const good = (): number =>")
    eventually(lambda: "failed on a.ts: Error: Debug Failure" in layer(client)["problem"], True)
    scene.put({"a.ts": "// mended\n"})
    eventually(lambda: layer(client)["state"], "ready")


def test_three_failures_in_a_row_start_a_rest_and_then_the_other_files_have_their_turn(scene, toolchain, monkeypatch):
    skipped = []
    monkeypatch.setattr(backoff, "time", SimpleNamespace(monotonic=lambda: sum(skipped)))
    folder = spy(scene, toolchain)
    switch_on(scene, toolchain)
    files = {f"a{n}.ts": "// poison\n" for n in range(3)} | {"b.ts": "export const good = () => 1\n"}
    client = scene.local({".gitignore": "node_modules\n", **files}, long_lived=True)
    eventually(lambda: "failed on a2.ts" in layer(client)["problem"], True)
    skipped.append(299)
    assert signature(client, "good") == "export const good = () =>"
    with client.memory.projects.using(str(scene.root)) as project:
        eventually(lambda: project.type_inferrer.busy, False)
    assert (folder / "log").read_text() == "// poison\n" * 3
    skipped.append(2)
    eventually(lambda: signature(client, "good"), "export const good = (): number =>")


@pytest.mark.skipif(os.name != "posix", reason="needs `false`")
def test_mending_the_settings_gives_a_failed_file_another_turn(scene, toolchain):
    install(scene, toolchain / "node_modules" / "typescript")
    switch_on(scene, toolchain, node="false")
    client = scene.local({".gitignore": "node_modules\n", "b.ts": "export const good = () => 1\n"}, long_lived=True)
    eventually(lambda: "Node.js exited" in layer(client)["problem"], True)
    switch_on(scene, toolchain)
    eventually(lambda: signature(client, "good"), "export const good = (): number =>")


def test_an_idle_worker_exits(scene, toolchain, monkeypatch):
    def workers():
        return {child for child in psutil.Process().children() if child.name().startswith(("node", "MainThread"))}

    monkeypatch.setattr(inferrer, "_IDLE_SECONDS", 0.1)
    folder, others = spy(scene, toolchain, hold=True), workers()
    switch_on(scene, toolchain)
    scene.local(FILES, long_lived=True)
    eventually(lambda: bool((folder / "log").read_text()), True)
    (worker,) = workers() - others
    (folder / "hold").unlink()
    eventually(worker.is_running, False)


def test_a_compiler_that_never_answers_is_given_up(scene, toolchain, monkeypatch):
    monkeypatch.setattr(compiler, "FILE_SECONDS", 0.3)
    spy(scene, toolchain, hold=True)
    switch_on(scene, toolchain)
    client = scene.local(FILES, long_lived=True)
    eventually(lambda: "took over 0.3 s" in layer(client)["problem"], True)
    assert signature(client, "total") == "total()"


@pytest.mark.parametrize(
    ("manifest", "problem"),
    [(None, "no node_modules/typescript"), ('{"version": "7.0.2"}', "7.0.2, not 5 or 6"), ("{", "not the folder of")],
)
def test_without_a_usable_compiler_it_says_so_once(scene, toolchain, caplog, manifest, problem):
    scene.put({"node_modules/typescript/package.json": manifest} if manifest else {})
    switch_on(scene, toolchain)
    with caplog.at_level(logging.WARNING):
        client = scene.local(FILES, long_lived=True)
        eventually(lambda: problem in caplog.text, True)
        assert [signature(client, "total") for _ in range(3)] == ["total()"] * 3
        assert problem in layer(client)["problem"]
    assert len(caplog.records) == 1


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_stuck_worker_gets_no_keys_and_dies_with_its_sidecar(scene, toolchain):
    folder = spy(scene, toolchain, hold=True)
    switch_on(scene, toolchain)
    scene.project(FILES)
    sidecar = scene.sidecar(env={"SOME_API_KEY": "secret"})
    sidecar.request("index_path", path=".")
    eventually(lambda: bool((folder / "log").read_text()), True)
    (worker,) = [
        child for child in psutil.Process(sidecar.process.pid).children() if "worker.mjs" in child.cmdline()[1]
    ]
    assert "SOME_API_KEY" not in worker.environ()
    sidecar.process.send_signal(signal.SIGKILL)
    eventually(lambda: worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE, False)
