"""Which uses are found in JavaScript, TypeScript and components."""

from support.uses import check_uses


def test_exports_are_followed_through_index_files_defaults_and_aliases(scene):
    files = {
        "src/lib/rates.ts": "export function tariff() {}\nexport default function fuel() {}\n",
        "src/lib/index.ts": "export * from './rates.js'\nexport { tariff as price } from './rates'\n",
        "src/a.ts": """\
import { tariff } from '@/lib'
import * as lib from './lib'
import petrol from './lib/rates'
tariff() // sure: tariff
lib.tariff() // sure: tariff
petrol() // sure: fuel
const local = (tariff) => tariff()
""",
        "src/b.ts": "import { price } from './lib'\nprice() // sure: tariff\n",
        "src/c.ts": "import { tariff } from './d'\ntariff()\n",
        "src/d.ts": "export const tariff = () => 1\n",
    }
    check_uses(scene, files, tariff=("src/lib/rates.ts", "tariff"), fuel=("src/lib/rates.ts", "fuel"))


def test_files_may_import_from_the_index_that_exports_them(scene):
    files = {
        "index.ts": "export * from './a'\nexport * from './b'\nexport * from './c'\n",
        "a.ts": "import { start } from '.'\nstart() // sure: it\n",
        "b.ts": "import { start } from '.'\nstart() // sure: it\n",
        "c.ts": "import { start } from './d'\nexport { start }\n",
        "d.ts": "export function start() {}\n",
    }
    check_uses(scene, files, it=("d.ts", "start"))


def test_commonjs_and_functions_that_are_handed_out_in_objects(scene):
    files = {
        "counter.js": """\
module.exports = function makeCounter() {
  function bump() {}
  return { bump } // sure: bump
}
""",
        "all.js": "const make = require('./counter')\nmodule.exports = { make }\n",
        "other.js": "const { make } = require('./all')\nmake().bump() // sure: bump, make\n",
        "main.js": """\
const make = require('./counter')
const counter = make() // sure: make
counter.bump() // sure: bump
""",
    }
    check_uses(scene, files, make=("counter.js", "makeCounter"), bump=("counter.js", "makeCounter.bump"))


def test_types_give_receivers_and_jsx_elements_are_uses(scene):
    files = {
        "cart.ts": """\
export interface Sink { add(n: number): void }
export class Cart implements Sink { add(n: number) {} }
export class Box<T> { constructor(public held: T) {} }
export function each(visit: (cart: Cart) => void) {}
""",
        "view.tsx": """\
import { Box, Cart, Sink, each } from './cart'
function Row({ cart }: { cart: Cart }) { return cart.add(1) } // sure: add
async function page(sink: Sink, all: Cart[], box: Box<Cart>, load: () => Promise<Cart>, seen: Set<number>) {
  sink.add(1) // possible: add
  seen.add(1)
  window.app.cart.add(1) // possible: add
  all.forEach((one) => one.add(1)) // sure: add
  each((one) => one.add(1)) // sure: add
  box.held.add(1) // sure: add
  const loaded = await load()
  loaded.add(1) // sure: add
  return <Row> // sure: row
  </Row>
}
""",
    }
    check_uses(scene, files, add=("cart.ts", "Cart.add"), row=("view.tsx", "Row"))


def test_a_static_method_is_not_its_namesake_on_instances(scene):
    source = """\
class Lexer {
  static lex() { return new Lexer().lex() } // sure: own
  static again() { return this.lex() } // sure: static
  lex() {}
}
Lexer.lex() // sure: static
"""
    check_uses(scene, {"a.js": source}, static=("a.js", "Lexer.lex"), own=("a.js", "Lexer.lex", 1))


def test_a_components_template_gives_possible_uses(scene):
    files = {
        "Cart.vue": """\
<template>
  <button @click="save">Keep</button> <!-- possible: save -->
</template>
<script>
export default {
  methods: {
    save() {},
    close() { this.save() }, // sure: save
  },
}
</script>
""",
        "Other.vue": '<a @click="save" />\n<script>export default { methods: { save() {} } }</script>\n',
    }
    check_uses(scene, files, save=("Cart.vue", "save"))
