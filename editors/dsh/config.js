// The plugin's config. An override replaces the whole row, so the defaults are here and not in the patch file.

/**
 * @typedef {object} Config
 * @property {string | string[]} [command] The program, or the program and its first arguments. `serve` is added.
 * @property {'core' | 'full'} [toolset] The sidecar's own setting by default.
 * @property {string[]} passEnv More environment variables for the sidecar, by name.
 * @property {number} startSeconds
 * @property {number} contextSeconds
 * @property {number} toolSeconds
 */

/** @typedef {[expected: string, holds: (value: unknown) => boolean]} Check */

/** @type {(value: unknown) => value is string[]} */
const isWords = (value) => Array.isArray(value) && value.every((word) => typeof word === 'string' && word !== '')

/** @type {Check} */
const SECONDS = ['a number above 0, up to 3600', (value) => typeof value === 'number' && value > 0 && value <= 3600]

/** @type {Record<string, Check>} */
const CHECKS = {
  command: ['a program, or a list of words', (value) => isWords([value]) || (isWords(value) && value.length > 0)],
  toolset: ['core or full', (value) => value === 'core' || value === 'full'],
  passEnv: ['a list of names', isWords],
  startSeconds: SECONDS,
  contextSeconds: SECONDS,
  toolSeconds: SECONDS,
}

/**
 * A wrong key is named and passed over, since a config that the host rejects stops dsh from starting.
 * @param {unknown} given
 * @returns {{config: Config, problems: string[]}}
 */
export function readConfig(given) {
  const config = { passEnv: [], startSeconds: 15, contextSeconds: 5, toolSeconds: 300 }
  if (given != null && (typeof given !== 'object' || Array.isArray(given))) {
    return { config, problems: ['the config must be a map of keys. The defaults are used.'] }
  }
  const problems = []
  for (const [key, value] of Object.entries(given ?? {})) {
    if (!Object.hasOwn(CHECKS, key)) {
      problems.push(`the config key \`${key}\` is unknown. The keys are: ${Object.keys(CHECKS).join(', ')}.`)
    } else if (CHECKS[key][1](value)) {
      Object.assign(config, { [key]: value })
    } else {
      problems.push(`the config key \`${key}\` must be ${CHECKS[key][0]}. Its default is used.`)
    }
  }
  return { config, problems }
}
