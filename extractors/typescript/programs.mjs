// Keeps one program for each tsconfig until one of its files changes. Building it is most of the cost.
/** @import TS from 'typescript' */
import { createHash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { posix } from 'node:path'

const KEPT_PROJECTS = 2

/** @type {Map<string, Project>} */
const projects = new Map()

/** @typedef {{path: string, options: TS.CompilerOptions, roots: string[], read: string[], references: string[]}} Config */

/**
 * Returns the up-to-date project for a config. Paths are absolute, with `/`.
 * @param {typeof TS} ts
 * @param {Config} config
 * @param {string[]} files Those that the config does not list are added.
 */
export function projectOf(ts, config, files) {
  const key = `${ts.version} ${config.path}`
  const project = projects.get(key) ?? new Project(ts)
  projects.delete(key)
  projects.set(key, project)
  for (const old of [...projects.keys()].slice(0, -KEPT_PROJECTS)) projects.delete(old)
  project.update(config, files)
  return project
}

/**
 * Finds each file's config: the nearest tsconfig or, if that only refers to others, the one that lists the file.
 * `consulted` holds all that the choice rests on, such as the places where a nearer one is not. `digests` gains those
 * files as they are now, since one may change while the program is built.
 * @param {typeof TS} ts
 * @param {string} root
 * @param {string[]} files
 * @param {Map<string, string>} digests
 */
export function configsOf(ts, root, files, digests) {
  /** @type {Map<string, Config>} */
  const known = new Map()
  /** @param {string} path */
  const parse = (path) => {
    const config = known.get(path) ?? readConfig(ts, path)
    known.set(path, config)
    return config
  }
  return files.map((file) => {
    const places = configCandidates(root, file)
    const found = places.findIndex(ts.sys.fileExists)
    const nearest = parse(places[found] ?? '')
    const candidates = [nearest, ...nearest.references.map(parse)]
    const consulted = [...places.slice(0, found < 0 ? undefined : found), ...candidates.flatMap(({ read }) => read)]
    for (const path of consulted) if (!digests.has(path)) digests.set(path, digestOf(path))
    return { config: candidates.find(({ roots }) => roots.includes(file)) ?? nearest, consulted }
  })
}

/** @type {(ts: typeof TS, path: string) => Config} */
function readConfig(ts, path) {
  /** @type {string[]} */
  const read = []
  const host = {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic() {},
    /** @param {string} file */
    readFile(file) {
      read.push(file)
      return ts.sys.readFile(file)
    },
  }
  const parsed = path ? ts.getParsedCommandLineOfConfigFile(path, undefined, host) : undefined
  const references = (parsed?.projectReferences ?? []).map(ts.resolveProjectReferencePath)
  const usual = {
    strict: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    jsx: ts.JsxEmit.Preserve,
  }
  const options = { ...(parsed?.fileNames.length ? parsed.options : usual), allowJs: true }
  return { path, options, roots: parsed?.fileNames ?? [], read, references }
}

/**
 * Lists the paths where a file's tsconfig could be, the nearest first.
 * @type {(root: string, file: string) => string[]}
 */
function configCandidates(root, file) {
  const places = []
  for (let folder = posix.dirname(file); folder.length >= root.length; folder = posix.dirname(folder)) {
    places.push(`${folder}/tsconfig.json`, `${folder}/jsconfig.json`)
    if (folder === posix.dirname(folder)) break
  }
  return places
}

export class Project {
  #ts
  #inputs = ''
  /** @type {Map<string, {stamp: string, digest: string, source: TS.SourceFile | undefined}>} */
  #parsed = new Map()
  /** @type {TS.Program | undefined} */
  program
  /** Where its unresolved imports were looked for. @type {Set<string>} */
  missing = new Set()

  /** @param {typeof TS} ts */
  constructor(ts) {
    this.#ts = ts
  }

  /**
   * @param {Config} config
   * @param {string[]} files
   */
  update({ options, roots }, files) {
    const inputs = JSON.stringify([options, roots])
    const changed = [...this.#parsed].filter(([path, { stamp }]) => stampOf(path) !== stamp)
    const isCurrent = inputs === this.#inputs && !changed.length && ![...this.missing].some(this.#ts.sys.fileExists)
    if (isCurrent && files.every((file) => this.program?.getSourceFile(file))) return
    if (inputs !== this.#inputs) this.#parsed.clear()
    for (const [path] of changed) this.#parsed.delete(path)
    this.#inputs = inputs
    const host = this.#ts.createCompilerHost(options, true)
    const parse = host.getSourceFile
    this.missing.clear()
    host.getSourceFile = (path, ...rest) => {
      // Taken before the parse, so that a write in between is seen as a change.
      const known = this.#parsed.get(path) ?? {
        stamp: stampOf(path),
        digest: digestOf(path),
        source: parse(path, ...rest),
      }
      this.#parsed.set(path, known)
      return known.source
    }
    this.program = this.#ts.createProgram({ rootNames: [...new Set([...roots, ...files])], options, host })
  }

  /**
   * Returns the digest of a file's content as the program holds it.
   * @param {string} path
   */
  digest(path) {
    return this.#parsed.get(path)?.digest ?? digestOf(path)
  }
}

/** @param {string} path */
function stampOf(path) {
  const status = statSync(path, { throwIfNoEntry: false })
  return `${status?.mtimeMs} ${status?.ctimeMs} ${status?.size}`
}

/** @param {string} path */
function digestOf(path) {
  try {
    return createHash('sha256').update(readFileSync(path)).digest('hex').slice(0, 16)
  } catch {
    return ''
  }
}
