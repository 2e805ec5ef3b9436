"""File events that fail, through the real watchfiles: the kernel's answers are changed for one sidecar alone."""

import shutil
import subprocess
import sys

import pytest

from support.scene import TARIFF, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and cc")
SHIM = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/utsname.h>
#define REAL(name) ((int (*)())dlsym(RTLD_NEXT, name))
"""
FAULTS = {
    "watch limit": """
        int inotify_add_watch(int fd, const char *path, unsigned mask) {
            if (strstr(path, "/deep")) { errno = ENOSPC; return -1; }
            return REAL("inotify_add_watch")(fd, path, mask);
        }""",
    "instance limit": "int inotify_init1(int flags) { errno = EMFILE; return -1; }",
    "WSL": """
        int inotify_add_watch(int fd, const char *path, unsigned mask) { static int count; return ++count; }
        int uname(struct utsname *name) {
            int result = REAL("uname")(name);
            strcpy(name->release, "6.6.87.2-microsoft-standard-WSL2");
            return result;
        }""",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_changes_are_noticed_without_events(scene, fault):
    scene.put({"shim.c": SHIM + FAULTS[fault]}, scene.base)
    subprocess.run(
        ["cc", "-std=gnu11", "-shared", "-fPIC", "-o", "shim.so", "shim.c", "-ldl"], cwd=scene.base, check=True
    )
    scene.configure("[watch]\nreconcile_seconds = 3600\npoll_seconds = 0.05\n")
    scene.project({"a.py": TARIFF, "deep/b0.py": TARIFF})
    sidecar = scene.sidecar(env={"LD_PRELOAD": str(scene.base / "shim.so")})
    sidecar.request("index_path", path=".", watch=True)
    # The reconciles that begin a watch could explain the first changes, but not all of them.
    for count in range(1, 6):
        scene.put({f"deep/b{count}.py": TARIFF})
        eventually(lambda: sidecar.request("memory_status")["totals"]["files"], 2 + count)
