// Asks the compiler for the types that a file's declarations do not spell out.
/** @import TS from 'typescript' */
/** @import { Project } from './programs.mjs' */
import { createRequire } from 'node:module'
import { configsOf, projectOf } from './programs.mjs'

/** @typedef {{compiler: string, root: string, files: string[]}} Request */
/** @typedef {{line: number, name: string, type?: string, returns?: string, parameters?: string}} Inferred */

const MAX_TYPE_CHARS = 240
const SAYS_NOTHING = /^(any|unknown)$/
const require = createRequire(import.meta.url)

/**
 * Yields a reply for each file of the request.
 * Each reply also describes the files that its types may depend on, unless an earlier one has.
 * @param {Request} request
 */
export function* answer({ compiler, root, files }) {
  /** @type {typeof TS} */
  const ts = require(compiler)
  const described = new Set()
  /** @type {Map<string, string>} */
  const configDigests = new Map()
  const choices = configsOf(ts, root, files, configDigests)
  const configs = choices.map(({ config }) => config)
  /** @type {Project | undefined} */
  let project
  for (const [position, file] of files.entries()) {
    if (!project || configs[position] !== configs[position - 1]) {
      described.clear()
      project = projectOf(
        ts,
        configs[position],
        files.filter((_, other) => configs[other] === configs[position]),
      )
    }
    const source = project.program?.getSourceFile(file)
    const checker = project.program?.getTypeChecker()
    const inferred = source && checker ? withoutDuplicates([...declarationsIn(ts, checker, source, source)]) : []
    /** @type {Record<string, {digest: string, imports: string[]}>} */
    const inputs = {}
    for (const queue = [file]; queue.length; ) {
      const path = /** @type {string} */ (queue.pop())
      if (described.has(path)) continue
      described.add(path)
      const consulted = choices[files.indexOf(path)]?.consulted ?? []
      const used = new Set([...consulted, `${root}/package.json`, ...importsOf(ts, project, path)])
      const imports = [...used].filter((other) => isOurs(root, other))
      inputs[path] = { digest: configDigests.get(path) ?? project.digest(path), imports }
      queue.push(...imports)
    }
    yield { inferred, inputs }
  }
}

/**
 * Drops declarations that share a line and a name. Those identify a symbol, so one could get the other's types.
 * @param {Inferred[]} declarations
 */
function withoutDuplicates(declarations) {
  /** @type {Map<string, Inferred | undefined>} */
  const byPlace = new Map()
  for (const each of declarations) {
    const place = `${each.line} ${each.name}`
    byPlace.set(place, byPlace.has(place) ? undefined : each)
  }
  return [...byPlace.values()].filter((each) => each?.type || each?.returns || each?.parameters)
}

/** @type {(root: string, path: string) => boolean} */
const isOurs = (root, path) => path.startsWith(`${root}/`) && !path.slice(root.length).includes('/node_modules/')

/** @type {(ts: typeof TS, project: Project, path: string) => string[]} */
function importsOf(ts, { program, missing }, path) {
  const source = program?.getSourceFile(path)
  if (!program || !source) return []
  /** @type {Set<string>} */
  const found = new Set()
  for (const { fileName } of source.referencedFiles) found.add(ts.resolveTripleslashReference(fileName, path))
  const options = program.getCompilerOptions()
  for (const { fileName } of ts.preProcessFile(source.text, true, true).importedFiles) {
    /** @type {string[]} */
    const tried = []
    const fileExists = (/** @type {string} */ file) => tried.push(file) > 0 && ts.sys.fileExists(file)
    /** @type {(host: TS.ModuleResolutionHost) => string | undefined} */
    const resolve = (host) =>
      ts.resolveModuleName(fileName, path, options, host, undefined, undefined, source.impliedNodeFormat).resolvedModule
        ?.resolvedFileName
    const resolved = resolve(ts.sys)
    // An import that is still to be written is looked for again, now even in folders that do not exist.
    if (!resolved) resolve({ fileExists, readFile: ts.sys.readFile })
    for (const file of resolved ? [resolved] : tried) found.add(file)
    for (const file of tried) if (!file.includes('/node_modules/') && !ts.sys.fileExists(file)) missing.add(file)
  }
  return [...found]
}

/** @type {(ts: typeof TS, checker: TS.TypeChecker, source: TS.SourceFile, node: TS.Node) => Generator<Inferred>} */
function* declarationsIn(ts, checker, source, node) {
  const name = nameOf(ts, node)
  const found = name && describe(ts, checker, node, name)
  if (name && found) {
    // The compiler also ends a line at U+2028 and U+2029. Citations do not.
    const start = name.getStart(source)
    const separators = /[\u2028\u2029]/.test(source.text)
      ? source.text.slice(0, start).split(/[\u2028\u2029]/).length - 1
      : 0
    yield { line: source.getLineAndCharacterOfPosition(start).line + 1 - separators, name: name.text, ...found }
  }
  /** @type {TS.Node[]} */
  const children = []
  ts.forEachChild(node, (child) => void children.push(child))
  for (const child of children) yield* declarationsIn(ts, checker, source, child)
}

/** @type {(ts: typeof TS, node: TS.Node) => TS.MemberName | undefined} */
function nameOf(ts, node) {
  if (ts.isBinaryExpression(node)) return ts.isPropertyAccessExpression(node.left) ? node.left.name : undefined
  const { name } = /** @type {TS.NamedDeclaration} */ (node)
  return name && ts.isMemberName(name) ? name : undefined
}

/** @type {(ts: typeof TS, checker: TS.TypeChecker, node: TS.Node, name: TS.Node) => object | undefined} */
function describe(ts, checker, node, name) {
  const flags = ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope
  /** @type {(type: TS.Type) => string} */
  const shown = (type) => clip(checker.typeToString(type, undefined, flags))
  const value = ts.isBinaryExpression(node) ? node.right : /** @type {TS.VariableDeclaration} */ (node).initializer
  const isExpression = value !== undefined && (ts.isArrowFunction(value) || ts.isFunctionExpression(value))
  const isDeclared = ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isGetAccessor(node)
  const callable = isDeclared ? node : isExpression ? value : undefined
  if (callable) {
    const signature = callable.type ? undefined : checker.getSignatureFromDeclaration(callable)
    if (!signature) return {}
    const predicate = checker.getTypePredicateOfSignature?.(signature)
    const returns = predicate?.type
      ? `${predicate.parameterName} is ${shown(predicate.type)}`
      : shown(signature.getReturnType())
    const printer = ts.createPrinter({ removeComments: true })
    const written = callable.parameters.map((each) =>
      printer.printNode(ts.EmitHint.Unspecified, each, node.getSourceFile()),
    )
    const typed = callable.parameters.map((parameter, position) => {
      const type = parameter.type || parameter.initializer ? 'any' : shown(checker.getTypeAtLocation(parameter))
      return SAYS_NOTHING.test(type) ? written[position] : `${written[position]}: ${type}`
    })
    const isNews = typed.some((text, position) => text !== written[position])
    return {
      ...(SAYS_NOTHING.test(returns) ? {} : { returns }),
      ...(isNews ? { parameters: `(${typed.join(', ')})` } : {}),
    }
  }
  // A literal says its own type, and locals are no symbols.
  const isMade = value && (ts.isCallExpression(value) || ts.isNewExpression(value) || ts.isAwaitExpression(value))
  if (isMade && ts.isVariableDeclaration(node) && !node.type && !ts.findAncestor(node, ts.isFunctionLike)) {
    const type = shown(checker.getTypeAtLocation(name))
    return SAYS_NOTHING.test(type) ? undefined : { type }
  }
}

/** @param {string} text */
function clip(text) {
  return text.length > MAX_TYPE_CHARS ? `${[...text].slice(0, MAX_TYPE_CHARS - 1).join('')}…` : text
}
