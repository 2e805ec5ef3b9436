import pytest

from postil.extractors.code.languages import language_of
from postil.extractors.code.symbols import extract_symbols

CASES = {
    "open_parameters.py": (
        "class K:\n    def typing(self, a,\n\n    def after(self):\n        pass\n\ndef last(): ...\n",
        "K:1 K.typing:2 K.after:4 last:7",
    ),
    "open_call.py": (
        "def first():\n    call(1,\n\n# def commented():\ndef after():\n    return 'def quoted(): pass'\n",
        "first:1 after:5",
    ),
    "open_body.js": (
        "function first() {\n  if (x) {\n    call(a)\n}\n\nconst after = () => {}\nclass K {\n  m() {}\n}\n",
        "first:1 after:6 K:7 K.m:8",
    ),
    "open_call.ts": (
        "class K {\n  first() {\n    call(1,\n  }\n  after(a: T): void {}\n}\ninterface Last {}\n",
        "K:1 K.first:2 K.after:5 Last:7",
    ),
    "open_arrow.ts": (
        "class K {\n  private first = async (e: E) => {\n    call(1,\n  }\n  after: (a: A) => B = a => a\n"
        "  last(\n    fallback = () => 1,\n  ) {}\n}\n",
        "K:1 K.first:2 K.after:5 K.last:6",
    ),
    "open_body.go": (
        "package a\nfunc First() {\n\tif x {\n}\n\nfunc (k *K) After() {}\ntype Last struct{}\n",
        "First:2 K.After:6 Last:7",
    ),
    "open_body.rs": (
        "impl K {\n    fn first(&self) {\n        match x {\n    }\n    fn after(&self) {}\n}\nstruct Last;\n",
        "K.first:2 K.after:5 Last:7",
    ),
    "open_body.java": (
        "class K {\n  void first() {\n    if (x) {\n      call(a);\n  }\n  void after() {}\n}\n",
        "K:1 K.first:2 K.after:6",
    ),
    "open_body.c": (
        "int first(void) {\n  if (x) {\n    call(a);\n}\n\n/* int commented(void) {} */\nint after(void) {}\n",
        "first:1 after:7",
    ),
    "open_parameters.cpp": (
        "namespace n {\nint K::typing(int a,\n\nint K::after() {\n  call(a);\n}\n",
        "n.K.typing:2 n.K.after:4",
    ),
    "open_call.cs": (
        "class K\n{\n    void First()\n    {\n        Call(1,\n    }\n    void After() { }\n}\n",
        "K:1 K.First:3 K.After:7",
    ),
    "open_if.sh": ("first() {\n  if true; then\n}\nafter() {\n  :\n}\n", "first:1 after:4"),
    "open_if.rb": (
        "class K\n  def first\n    if x\n  end\n  def after\n  end\nend\n",
        "K:1 K.first:2 K.after:5",
    ),
    "open_call.php": ("<?php\nfunction first() {\n  call(1,\n}\nfunction after() {}\n", "first:2 after:5"),
    "open_call.kt": ("fun first() {\n  call(1,\n}\nfun after() {}\n", "first:1 after:4"),
    "open_call.swift": ("func first() {\n  call(1,\n}\nfunc after() {}\n", "first:1 after:4"),
    "open_call.lua": ("function M.first()\n  call(1,\nend\nfunction M.after()\nend\n", "M.first:1 M.after:4"),
    "open_call.dart": (
        "class K {\n  void first() {\n    call(1,\n  }\n  int after() => 1;\n}\n",
        "K:1 K.first:2 K.after:5",
    ),
    "open_call.scala": (
        "class K {\n  def first = {\n    call(1,\n  }\n  def after = 1\n}\n",
        "K:1 K.first:2 K.after:5",
    ),
    "open_call.ex": (
        "defmodule K do\n  def first do\n    call(1,\n  end\n  def after?(a), do: a\nend\n",
        "K:1 K.first:2 K.after?:5",
    ),
}


@pytest.mark.parametrize("path", CASES)
def test_an_unfinished_definition_costs_none_of_its_neighbours(path):
    source, expected = CASES[path]
    symbols = extract_symbols(language_of(path), source.encode())
    assert " ".join(f"{symbol.qualified_name}:{symbol.line}" for symbol in symbols) == expected
